"""The scikit-learn estimators: metric learners, classifiers, preprocessing, and their tuning."""
