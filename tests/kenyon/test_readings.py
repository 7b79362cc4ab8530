import numpy as np

import kenyon


def test_csv_has_every_column_and_leaves_unknown_values_empty(tmp_path):
    known = (0, 0.1, -0.0, 0.12345678, True, "@home, then left", False, 7, 2.5, 1234.5, -6.0)
    unknown = (1, np.nan, -3.0, 0.0, False, "", False, -1, np.nan, np.nan, np.nan)
    kenyon.write_csv(np.array([known, unknown], kenyon.READING), tmp_path / "readings.csv")
    assert (tmp_path / "readings.csv").read_text().splitlines() == [
        "view,time_s,familiarity,confidence,on_route,route,at_end,place,taught_time_s,distance_m,turn_deg",
        '0,0.1,0.0,0.123457,1,"\'@home, then left",0,7,2.5,1234.5,-6.0',
        "1,,-3.0,0.0,0,,0,,,,",
    ]
