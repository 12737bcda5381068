import pytest

from hf_absa.tables.output_cells import csv_cell

RUNS = [
    *("=1+1", " =A1", "\t=A1", "+1+1", "-2+3", "-A1", "+$B$2*2", '+"a"&"b"', "+SUM(A1:A2)", "@SUM (1,2)"),
    *("-2+3+cmd|' /C calc'!A0", "@cmd|'/c calc'!x", '-_xlfn.WEBSERVICE("x")', "+Sheet2!A1", "-'[a.xlsx]b'!total"),
]
STAYS = [
    *("+880 1711-223344", "+880-1711-223344", "+234 (0) 803 123 4567", "+8801711223344", "-5", "-1.5e3", "+10%"),
    *("-", "--", "+", "@karim", "@ali99", "@rahim খাবার খারাপ!", "- খাবার খারাপ", "- late by 2 days!", "a=1", "007"),
]


@pytest.mark.parametrize("text", RUNS)
def test_what_could_run_gains_an_apostrophe(text):
    assert csv_cell(text) == f"'{text}"


@pytest.mark.parametrize("text", STAYS)
def test_other_text_is_unchanged(text):
    assert csv_cell(text) == text
