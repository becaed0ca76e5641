"""The guided course: lesson files, their facts, and challenges."""
