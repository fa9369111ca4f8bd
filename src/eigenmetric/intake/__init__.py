"""Reading a researcher's own files: sample sheets, arrays, tables and scans."""
