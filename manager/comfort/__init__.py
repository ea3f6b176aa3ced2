"""The manager's rule on the learner's hands, which holds whoever teaches."""
