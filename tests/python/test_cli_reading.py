import gzip
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from rkpd.cli._layout import Format
from rkpd.cli._read import Selection, read_cloud

POINTS = [[1.5, -2.25], [3.125, 4.5], [-5.75, 6.5]]


@pytest.fixture
def read(tmp_path):
    def read(content, columns=None, *, name="points.csv", weights=None, drop=False, **text_format):
        path = tmp_path / name
        if isinstance(content, np.ndarray):
            np.save(path := tmp_path / "points.npy", content)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_cloud(
            path, Selection(columns and columns.split(","), weights, drop), Format(**text_format)
        )

    return read


SPELLINGS = {
    "plain": "x,y\n1.5,-2.25\n3.125,4.5\n-5.75,6.5\n",
    "windows": "\ufeffx,y\r\n1.5,-2.25\r\n3.125,4.5\r\n-5.75,6.5",
    "old mac": "x,y\r1.5,-2.25\r3.125,4.5\r-5.75,6.5\r",
    "no header": "1.5,-2.25\n3.125,4.5\n-5.75,6.5\n",
    "decimal comma": "x;y\n1,5;-2,25\n3,125;4,5\n-5,75;6,5\n",
    "decimal comma, no header": "1,5;-2,25\n3,125;4,5\n-5,75;6,5\n",
    "decimal comma, quoted": 'x,y\n"1,5","-2,25"\n"3,125","4,5"\n"-5,75","6,5"\n',
    "decimal comma, spaces": "1,5 -2,25\n3,125 4,5\n-5,75 6,5\n",
    "tabs": "X\tY\tnote\n1.5\t-2.25\ta, b\n3.125\t4.5\t\n-5.75\t6.5\t1 2 3 4 5 6 7 8\n",
    "bars": "x|y\n1.5|-2.25\n3.125|4.5\n-5.75|6.5\n",
    "aligned": "    x      y\n  1.5  -2.25\n3.125    4.5 \n-5.75\t   6.5\n",
    "padded": 'x , y, n\n1.5 , -2.25, "a, b"\n3.125, 4.5, c\n -5.75, 6.5, d\n',
    "savetxt": "# y x\n-2.25e+00 1.5e+00\n4.5e+000 3.125E0\n+6.5 -575e-2\n",
    "comments": '# a "note\n#x,y\n1.5,-2.25\n# 9,9\n3.125,4.5\n#note\n-5.75,6.5\n#',
    "blank rows": "\nx,y\n\n1.5,-2.25\n  \n3.125,4.5\n,\n-5.75,6.5\n,\n\n",
    "title": "Run 7\nexported,2020-01-01,by,me\n\nx,y\n1.5,-2.25\n3.125,4.5\n-5.75,6.5\n",
    "numbers in titles": "Run 5, 2024\nGain,2.5\nx,y\n1.5,-2.25\n3.125,4.5\n-5.75,6.5\n",
    "header ends in a delimiter": "x,y,\n1.5,-2.25\n3.125,4.5\n-5.75,6.5\n",
    "padded title": "Run 7,\nx,y\n1.5,-2.25\n3.125,4.5\n-5.75,6.5\n",
    "trailing delimiter": "x,y\n1.5,-2.25,\n3.125,4.5,\n-5.75,6.5,\n",
    "row names": '"x" "y"\n"1" 1.5 -2.25\n"2" 3.125 4.5\n"3" -5.75 6.5\n',
    "odd identifier": "id,x,y\n1,1.5,-2.25\n2,3.125,4.5\n2b,-5.75,6.5\n",
    "index": ",x,y\n0,1.5,-2.25\n1,3.125,4.5\n2,-5.75,6.5\n",
    "quoted header": '"id,""x [nm]"",""y [nm]"""\n1,1.5,-2.25\n2,3.125,4.5\n3,-5.75,6.5\n',
    "long text": 'x,y,note\n1.5,-2.25,"two\nlines"\n3.125,4.5,5" disc\n-5.75,6.5,\n',
    "minus sign": "x,y\n1.5,\u22122.25\n3.125,4.5\n\u22125.75,6.5\n",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_points(read, spelling):
    assert read(SPELLINGS[spelling]).points.tolist() == POINTS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(read, encoding):
    content = "x [µm]\ty [µm]\n1.5\t-2.25\n3.125\t4.5\n-5.75\t6.5\n".encode(encoding)
    assert read(content).points.tolist() == POINTS
    cloud = read(content, encoding="cp1252" if encoding == "cp1252" else "utf-8")
    assert (cloud.labels, cloud.points.tolist()) == (["x [µm]", "y [µm]"], POINTS)


def test_compressed(read):
    assert read(gzip.compress(SPELLINGS["plain"].encode()), name="points.csv.gz").points.tolist() == POINTS
    with pytest.raises(ValueError, match="not a whole gzip file"):
        read(gzip.compress(SPELLINGS["plain"].encode())[:-12], name="points.csv.gz")


def test_a_pipe():
    out, into = os.pipe()
    os.write(into, SPELLINGS["plain"].encode())
    os.close(into)
    with open(out):
        assert read_cloud(Path(f"/dev/fd/{out}"), Selection(), Format()).points.tolist() == POINTS


@given(
    arrays(float, st.tuples(st.integers(1, 6), st.just(3)), elements=st.floats(-1e300, 1e300)),
    st.sampled_from(",;\t "),
)
def test_numbers_are_read_exactly(tmp_path_factory, points, delimiter):
    path = tmp_path_factory.getbasetemp() / "exact.txt"
    np.savetxt(path, points, "%.17g", delimiter, header=delimiter.join("xyz"), comments="")
    # The mark is named because 1.125 among whole numbers has two readings.
    np.testing.assert_array_equal(read_cloud(path, Selection(), Format(decimal=".")).points, points)


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("n/a,1.5", "x is 'n/a', not a finite number"),
        ("1.5,inf", "y is 'inf', not a finite number"),
        ("1.5,1e999", "y is '1e999', not a finite number"),
        ("#DIV/0!,1.5", "x is '#DIV/0!', not a finite number"),
        ("1.5,", "y is empty"),
        ("1.5", "it has 1 field where other rows have 2"),
        ("1,5,2,5", "it has 4 fields where other rows have 2"),
        ('"1,5",2', "x is '1,5', not a finite number .pass --decimal"),
        ("nm,nm", "x is 'nm', not a finite number"),
    ],
)
@pytest.mark.parametrize("line", [2, 4, 6])
def test_a_bad_row_is_named(read, row, reason, line):
    lines = ["x,y", "1.5,-2.25", "", "3.125,4.5", "-5.75,6.5"]
    text = "\n".join([*lines[: line - 1], row, *lines[line - 1 :]])
    with pytest.raises(ValueError, match=f"line {line}: {reason}"):
        read(text)
    cloud = read(text, drop=True)
    assert cloud.points.tolist() == POINTS
    assert cloud.notes == [f"dropped 1 of 4 rows as bad: line {line}"]
    assert cloud.origins.tolist() == [n + (n >= line) for n in (2, 4, 5)]


@pytest.mark.parametrize("first", ["nan,nan", "1.5,oops", "1.5"])
def test_a_bad_first_row_is_no_header(read, first):
    with pytest.raises(ValueError, match="line 1: "):
        read(f"{first}\n{SPELLINGS['no header']}", "1,2")


def test_lines_are_counted_through_long_text_and_many_blocks(read):
    rows = ["0.25,0.125,some text to fill the blocks"] * 60_000
    with pytest.raises(ValueError, match=r"line 60004: it has 2 fields.*also bad: line 60005"):
        read("\n".join(["x,y,note", '1,2,"two\nlines"', *rows, "1,2", "?,2,"]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows of numbers"),
        ("x,y\n", "no rows of numbers"),
        (b"PK\x03\x04\x14\x00\x00\x00\x08\x00", "not text"),
        ('x,y,n\n1,2,"a\n3,4,"b"\n5,6,c\n', "line 2 has a quote that is not closed"),
        ('x,y,n\n1,2,a\n3,4,"b\n5,6,c\n', "line 3 has a quote that is not closed"),
        pytest.param(
            'x,y,n\n1,2,"a\n' + "3,4,b\n" * 500_000, "line 2 has a quote", id="quote in a long file"
        ),
        ("x;y\n1,234;2,345\n3,456;4,567\n", "line 2: x is '1,234'.*--decimal"),
        ("x;y\n1,5;2,5\n1.234;4,5\n", "line 3: x is '1.234'"),
        ("x\n1,5\n2,5\n", "line 1: it has 1 field where other rows have 2"),
        ("0,1\n0.5,0.25\n0.75,0.5\n", "--header or --no-header"),
        ("x [nm],y_um\n1.5,2.5\n", "differ in unit"),
        ("lat,long,mag\n1.5,2.5,3.5\n", "pass --columns.* 1 'lat', 2 'long', 3 'mag'"),
        ("id,value\n1,2.5\n2,3.5\n3,1.5\n", "pass --columns"),
        ("id,count\n1,7\n2,3\n3,9\n", "pass --columns"),
        ("0.5,2.5,1\n1.5,3.5,1\n2.5,0.5,2\n", r"pass --columns.* 3 \(such as '1'\)"),
        ("x;y\n934;421\n1.105;520\n", "line 3: x is '1.105'.*--decimal"),
        ("933,76\n990,07\n", "commas could be decimal marks"),
        ("x,y,z\n1.5,2.5\n3.5,4.5\n", "header on line 1 has 3 fields"),
        ("0,1\n5,7\n9,3\n", "--header or --no-header"),
        ("0.0e0,2.5,1.5\n1.0e0,3.5,0.5\n2.0e0,0.5,2.5\n", "pass --columns"),
        ("x,weight\n1.5,2.5\n", "pass --columns"),
        ("pos_x [nm],pos_y [um]\n1.5,2.5\n", "differ in unit"),
        ("x [micron],y [nm]\n1.5,2.5\n", "differ in unit"),
        ("x,y,x_nm,y_nm\n1,2,3,4\n", "pass --columns"),
        (np.ones((9, 6)), "pass --columns"),
        (np.ones((2, 1000)), r"shape \(2, 1000\)"),
        (np.ones((2, 3, 4)), r"shape \(2, 3, 4\)"),
        (np.array([[1.5, 2.5], [np.nan, 0.5]]), "row 1: column 1 is nan"),
        (np.array([[None]]), "Object arrays"),
    ],
)
def test_what_is_unclear_is_refused(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


@pytest.mark.parametrize(("ids", "word"), [("123", "Total"), ("123", "Gesamt"), ("abc", "MEAN:")])
def test_a_summary_row_is_no_point(read, ids, word):
    text = "id,x,y\n" + "".join(f"{i},{x},{y}\n" for i, (x, y) in zip(ids, POINTS, strict=True))
    with pytest.raises(ValueError, match=f"line 5: it is labelled '{word}'"):
        read(f"{text}{word},9.5,9.5\n")
    assert read(f"{text}{word},9.5,9.5\n", drop=True).points.tolist() == POINTS


@pytest.mark.parametrize("delimiter", ";\t")
@pytest.mark.parametrize("order", [1, -1])
def test_thousands_dots_are_noticed_in_a_long_sorted_file(read, delimiter, order):
    values = np.repeat(np.arange(700, 1300), 5)[::order]
    text = "".join(f"{value:,}{delimiter}{value:,}\n".replace(",", ".") for value in values)
    with pytest.raises(ValueError, match=r"is '1\.\d\d\d'.*--decimal"):
        read(text)
    np.testing.assert_array_equal(read(text, decimal=",").points, np.c_[values, values])


def test_a_late_fraction_shows_the_decimal_mark(read):
    assert read("x;y\n" + "3;4\n" * 1500 + "0.5;1.105").points[-1].tolist() == [0.5, 1.105]


def test_options_settle_what_is_unclear(read):
    assert read("x;y\n1,234;2,345\n", decimal=",").points.tolist() == [[1.234, 2.345]]
    assert read("x;y\n1,234;2,345\n", decimal=".").points.tolist() == [[1234, 2345]]
    assert read("x\n1,5\n2,5\n", delimiter=";").points.tolist() == [[1.5], [2.5]]
    assert read("0,1\n0.5,0.25\n", header=True).points.tolist() == [[0.5, 0.25]]
    assert read("0,1\n0.5,0.25\n", header=False).points.tolist() == [[0, 1], [0.5, 0.25]]
    assert read("3\n9,9\n" + SPELLINGS["no header"], skip_lines=2).origins.tolist() == [3, 4, 5]


@pytest.mark.parametrize(
    "rows",
    ['x,y\n"1,234.5","-2,000,000"', "x;y\n1.234,5;-2.000.000", "x;y\n1\u00a0234,5;-2\u00a0000\u00a0000"],
)
def test_thousands_separators(read, rows):
    assert read(rows).points.tolist() == [[1234.5, -2e6]]


def test_choosing_columns(read):
    text = "a,Depth (km),A,b,b\n1,2,3,4,5\n"
    assert read(text, "A,depth,a,5").points.tolist() == [[3, 2, 1, 5]]
    for columns, message in [("b", "2 columns are named"), ("6", "no column '6'"), ("a,1", "twice")]:
        with pytest.raises(ValueError, match=message):
            read(text, columns)


def test_sample_weights(read):
    cloud = read("n,x,y\n2,1.5,2.5\n0,3.5,4.5\n", weights="n")
    assert (cloud.points.tolist(), cloud.sample_weight.tolist()) == ([[1.5, 2.5], [3.5, 4.5]], [2, 0])
    with pytest.raises(ValueError, match="n is negative in line 3"):
        read("n,x,y\n2,1.5,2.5\n-1,3.5,4.5\n", weights="n")


def test_arrays(read):
    points = np.array(POINTS)
    assert read(np.asfortranarray(points, dtype=">f4")).points.tolist() == POINTS
    assert read(points[:, 0]).points.shape == (3, 1)
    assert read(np.rec.fromarrays([[1, 2, 3], *points.T], names="id,x,y")).points.tolist() == POINTS


@pytest.mark.parametrize(
    ("name", "columns", "count", "first"),
    [
        ("LargeHypoxicRegion.csv", None, 15724, [2.86, 526.43]),
        ("Thunderstorm_dstorm_data.csv", None, 19, [1320.109670647555, 26344.7124618434]),
        ("earthquakes-23k.csv", ["longitude", "latitude"], 23412, [145.616, 19.246]),
        ("minflux_first_300_rows.txt", ["3", "4", "5"], 300, [-2.27542e-6, -1.28773e-5, -7.39133e-8]),
        ("quakes.csv", ["long", "lat"], 1000, [181.62, -20.42]),
        ("rapidSTORM_dstorm_data.txt", ["1", "2"], 14, [9657.4, 24533.5]),
    ],
)
def test_published_files(data_dir, name, columns, count, first):
    cloud = read_cloud(data_dir / "files" / name, Selection(columns), Format())
    assert (len(cloud.points), cloud.points[0].tolist(), cloud.notes) == (count, first, [])
