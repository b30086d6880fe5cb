"""MyST pages in, plain Jupyter notebooks out. The book and the grader share these."""

STUDENTS_MARKER = "FOR-STUDENTS.txt"  # among the files of a package that has no solutions
