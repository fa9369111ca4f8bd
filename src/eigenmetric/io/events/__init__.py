"""Events: from annotations, channels of codes, or a second file."""
