"""Writing xlsx files, by editing the XML inside them.

Loading and saving a workbook with openpyxl would drop its charts, its shapes and the stored values of its formulas, and
would leave its rows in a temporary file if the process were killed. Here, whatever is not edited is copied as it is.
"""
