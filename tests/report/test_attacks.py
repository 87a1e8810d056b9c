from fedskill import load
from tests.report.runs import cell, save


def test_validations_share_of_the_harm_is_of_the_cells_that_all_sides_have(tmp_path):
    def cells(name, marks, threat="", validates=False):
        fields = {"design": "d", "threat": threat, "validates": validates}
        return [cell(name, f"f{n}", own, **fields) for n, own in enumerate(marks)]

    records = [
        *cells("calm", ["1111"] * 4),
        *cells("calm_wary", ["1110"] * 3, validates=True),
        *cells("open", ["0000", "0000", "1000", "1111"], "1 poison"),
        *cells("wary", ["1100", "1100", "1110"], "1 poison", validates=True),
    ]
    tables = load(save(tmp_path, records)).tables
    (row,) = tables["defence"].itertuples()
    assert (row.setting, row.recovered_points, row.price_points) == ("wary", 50, -25)
    assert (round(row.harm_points, 2), round(row.share_removed, 3)) == (-91.67, 0.545)
    assert tables["harm"].set_index("setting").gain_points["open"] == -68.75
