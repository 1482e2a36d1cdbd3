from capacity.reports.spreadsheet import to_csv


def test_equal_numbers_of_different_types_keep_their_own_form():
    rows = [{"name": "a", "used": value} for value in (1, 1.0, None, 0.0, 0)]
    assert to_csv(rows, ()).splitlines() == ["name,used", "a,1", "a,1.0", "a,", "a,0.0", "a,0"]
