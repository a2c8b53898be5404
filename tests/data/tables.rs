//! The one table reader gives the clean file's result, or names the cause.

use facespace::table::{Names, Table, Writer};
use itertools::Itertools;

use crate::common::{Lab, assert_says};
use crate::fixtures::workbook;

const CLEAN: &str =
    "image,identity,left_x,note\nZoë.png,Zoë Müller,12.5,déjà vu\nb.png,Bo,1.25,\nc.png,Çelik,-3,très bien\n";
const COLUMNS: [&str; 4] = ["image", "identity", "left_x", "note"];

fn read(bytes: impl AsRef<[u8]>, expected: &[&str]) -> facespace::Result<Table> {
    let lab = Lab::new();
    lab.write("table.csv", bytes);
    Table::read(&lab.path("table.csv"), expected)
}

fn numbers(text: &str) -> Vec<Result<Option<f64>, String>> {
    let table = read(text, &["x"]).unwrap();
    table.rows().map(|row| row.number(table.require("x").unwrap())).collect()
}

#[test]
fn every_usual_way_of_saving_a_table_gives_the_clean_result() {
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{CLEAN}").replace(',', "\t").encode_utf16().flat_map(order).collect_vec()
    };
    let semicolons = CLEAN.replace(',', ";").replace("12.5", "12,5").replace("1.25", "1,25");
    let aligned = "image    identity    left_x  note\nZoë.png  Zoë Müller    12.5  déjà vu\n\
                   b.png    Bo            1.25\nc.png    Çelik           -3  très bien\n";
    let variants: Vec<(&str, Vec<u8>)> = vec![
        ("clean", CLEAN.into()),
        ("BOM", format!("\u{feff}{CLEAN}").into()),
        ("CRLF", CLEAN.replace('\n', "\r\n").into()),
        ("CR", CLEAN.replace('\n', "\r").into()),
        ("semicolons and decimal commas", semicolons.clone().into()),
        ("sep= line", format!("sep=;\n{semicolons}").into()),
        ("tabs", CLEAN.replace(',', "\t").into()),
        ("aligned with spaces", aligned.into()),
        ("aligned, under a title", format!("My faces\n\n{aligned}").into()),
        ("spaces after commas", CLEAN.replace(',', ", ").into()),
        ("UTF-16 LE", utf16(u16::to_le_bytes)),
        ("UTF-16 BE", utf16(u16::to_be_bytes)),
        ("Windows-1252", encoding_rs::WINDOWS_1252.encode(CLEAN).0.into()),
        ("title row", format!("Faces of study 2,,,\n\n{CLEAN}").into()),
        ("notes above", format!("Exported,today\nBy,the lab\n{CLEAN}").into()),
        ("empty rows", format!("{}\n,,,\n  \n", CLEAN.replace("\nb", "\n\n,,,\nb")).into()),
        ("trailing commas", CLEAN.replace('\n', ",\n").into()),
        ("headers", CLEAN.replace("image,identity,left_x", " Image , IDENTITY,Left X").into()),
        ("header repeated", CLEAN.replace("\nc.png", "\nimage,identity,left_x,note\nc.png").into()),
        ("xlsx", workbook(&[("faces", CLEAN)])),
        ("xlsx with a title", workbook(&[("faces", &format!("Faces\n\n{CLEAN}"))])),
    ];
    for ((name, bytes), expected) in variants.iter().cartesian_product([&COLUMNS[..], &[]]) {
        let table = read(bytes, expected).unwrap_or_else(|error| panic!("{name}: {error}"));
        let [image, identity, x, note] =
            COLUMNS.map(|column| table.require(column).unwrap_or_else(|e| panic!("{name} {expected:?}: {e}")));
        let rows =
            table.rows().map(|row| (row.text(image), row.text(identity), row.number(x), row.text(note))).collect_vec();
        let clean = [
            ("Zoë.png", "Zoë Müller", 12.5, "déjà vu"),
            ("b.png", "Bo", 1.25, ""),
            ("c.png", "Çelik", -3.0, "très bien"),
        ];
        assert_eq!(rows, clean.map(|(image, identity, x, note)| (image, identity, Ok(Some(x)), note)), "{name}");
        assert_eq!(table.headers().len(), 4, "{name}");
    }
}

#[test]
fn the_sheet_with_the_expected_columns_is_read_and_two_such_are_refused() {
    assert_eq!(read(workbook(&[("notes", "read,me\n1,2"), ("faces", CLEAN)]), &COLUMNS).unwrap().len(), 3);
    let error = read(workbook(&[("old", CLEAN), ("new", CLEAN)]), &COLUMNS).unwrap_err();
    assert_says(&error.to_string(), &["several sheets", "old, new"]);
}

#[test]
fn a_single_column_keeps_its_spaces() {
    let table = read("image\nmy photo.jpg\nanother photo.jpg\n", &["image"]).unwrap();
    assert_eq!(table.rows().map(|row| row.text(0)).collect_vec(), ["my photo.jpg", "another photo.jpg"]);
}

#[test]
fn a_number_is_read_by_the_marks_that_its_column_uses() {
    assert_eq!(numbers("x,y\n\"1,234\",a\n2.5,b\n\"1,234.5\",c\n"), [1234.0, 2.5, 1234.5].map(|x| Ok(Some(x))));
    assert_eq!(
        numbers("x\ty\n1,234\ta\n2,5\tb\n1.234,5\tc\n1\u{a0}234,5\td\n"),
        [1.234, 2.5, 1234.5, 1234.5].map(|x| Ok(Some(x)))
    );
    assert_eq!(numbers("x;y\n1,234;a\n\u{2212}２;b\n1e3;c\n"), [1.234, -2.0, 1000.0].map(|x| Ok(Some(x))));
    assert_eq!(numbers("x,y\nNA,a\nNaN,b\n,c\n#N/A,d\n"), vec![Ok(None); 4]);
}

#[test]
fn a_number_that_could_mean_two_things_is_refused() {
    for text in ["x,y\n\"1,234\",a\n7,b\n", "x;y\n1.234;a\n2,5;b\n"] {
        assert_says(numbers(text)[0].as_ref().unwrap_err(), &["row 2", "column x", "decimals or thousands"]);
    }
    assert!(numbers("x;y\ninf;a\n1,2,3;b\n12 5;c\n#DIV/0!;d\n1e999;e\n").iter().all(Result::is_err));
}

#[test]
fn rows_are_numbered_as_a_spreadsheet_shows_them() {
    for ending in ["\n", "\r\n", "\r"] {
        let text = "\nTitle\n\nx,y\n1,\"two|lines\"\n\n\nbad,b\n".replace('\n', ending).replace('|', "\n");
        assert_says(numbers(&text)[1].as_ref().unwrap_err(), &["table.csv, row 8, column x", "\"bad\""]);
    }
}

#[test]
fn a_file_that_would_be_misread_is_refused_with_its_cause() {
    let cases: [(&[u8], &str); 7] = [
        (b"x,y\n1,2\n3,4,5\n6,7\n", "row 3 has 3 values"),
        (b"x,y\n1,\"open\n3,4\n", "row 2: a quotation mark is never closed"),
        (b"x y z\n100 2 3\n4 5\n60 70 8\n", "row 3 has 2 values"),
        (b"\n\n", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x10", "not a text table"),
        (b"PK\x03\x04 cut short", "can't be read as a spreadsheet"),
        (b"[{\"x\": 1}, {\"x\":", "JSON is damaged"),
    ];
    for (bytes, cause) in cases {
        assert_says(&read(bytes, &["x", "y"]).expect_err(cause).to_string(), &[cause]);
    }
    let table = read("x,X ,y,y\n1,2,3,4\n", &[]).unwrap();
    assert_says(&table.require("y").unwrap_err().to_string(), &["several columns"]);
    assert_says(table.require("z").unwrap_err().advice().unwrap(), &["x, X, y"]);
}

#[test]
fn a_date_that_excel_made_of_a_value_is_not_a_number() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let format = rust_xlsxwriter::Format::new().set_num_format("d-mmm");
    workbook.add_worksheet().write(0, 0, "x").unwrap().write_with_format(1, 0, 45_414, &format).unwrap();
    let table = read(workbook.save_to_buffer().unwrap(), &["x"]).unwrap();
    assert_says(&table.row(0).number(0).unwrap_err(), &["2024-05-02"]);
}

#[test]
fn a_name_is_matched_where_only_one_label_fits() {
    let names = Names::new([
        "007",
        "Zo\u{eb}.png",
        "a.jpg",
        "neutral/b.png",
        "smiling/b.png",
        "neutral/c.png",
        "01",
        "001",
        "1.5",
    ]);
    let fits = [
        ("7", 0),
        ("7.0", 0),
        ("Zoe\u{308}.png", 1),
        ("faces\\a.JPG", 2),
        ("a", 2),
        ("C:\\x\\Smiling\\b.jpg", 4),
        ("01", 6),
    ];
    for (name, label) in fits {
        assert_eq!(names.find(name), Ok(label), "{name}");
    }
    assert_says(&names.find("b.png").unwrap_err(), &["neutral/b.png or smiling/b.png"]);
    assert_says(&names.find("1").unwrap_err(), &["01 or 001"]);
    for name in ["smiling/c.png", "70", "", "1.6"] {
        assert_says(&names.find(name).unwrap_err(), &["matches nothing"]);
    }
}

#[test]
fn text_that_looks_like_a_formula_stays_text_and_reads_back() {
    let texts = ["=1+1", "+cmd", "-a", "@x", "'=1+1", "'plain", "-3", "<b>"];
    let mut writer = Writer::new(["identity", "n"]);
    texts.iter().for_each(|&text| writer.row([text.into(), (-1.5).into()]));
    let bytes = writer.into_bytes();
    assert!(
        String::from_utf8_lossy(&bytes)
            .contains("'=1+1,-1.5\n'+cmd,-1.5\n'-a,-1.5\n'@x,-1.5\n''=1+1,-1.5\n'plain,-1.5\n-3,")
    );
    assert_eq!(read(&bytes, &[]).unwrap().rows().map(|row| row.text(0)).collect_vec(), texts);
}
