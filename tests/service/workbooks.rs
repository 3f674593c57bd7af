//! Workbooks as seeds, as exports, and as they are saved, damaged and renamed.

use std::io::{Cursor, Read, Write};

use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook, Worksheet};
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

use crate::sheet_kinds::{SETTINGS, TOWN, the_town};
use crate::support::*;

const DAY_OF_ADA: (&str, &str) = ("Days", "npc,start,end,activity,location\nada,00:00,24:00,idle,hut");

/// From the name and the CSV of each tab, whose cells are all text. `finish` gets the first tab.
fn workbook_with(tabs: &[(&str, &str)], finish: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut book = Workbook::new();
    for (name, text) in tabs {
        let tab = book.add_worksheet().set_name(*name).unwrap();
        let mut rows = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.as_bytes());
        for (row, cells) in (0..).zip(rows.records()) {
            tab.write_row(row, 0, &cells.unwrap()).unwrap();
        }
    }
    finish(book.worksheet_from_index(0).unwrap());
    book.save_to_buffer().unwrap()
}

fn workbook(tabs: &[(&str, &str)]) -> Vec<u8> {
    workbook_with(tabs, |_| {})
}

fn with_a_book(bytes: impl AsRef<[u8]>) -> Project {
    let project = Project::new(&[]);
    project.write("seeds/a.town.xlsx", bytes);
    project
}

fn exported(project: &Project, path: &str) -> Value {
    project.run(&format!("export {path}")).expect(0, "").json()
}

fn zipped<'a>(parts: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        zip.start_file(name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn parts(book: &[u8]) -> Vec<(String, String)> {
    let mut zip = zip::ZipArchive::new(Cursor::new(book)).unwrap();
    let part = |index| {
        let (mut part, mut text) = (zip.by_index(index).unwrap(), String::new());
        part.read_to_string(&mut text).unwrap();
        (part.name().unwrap().into_owned(), text)
    };
    (0..zip::ZipArchive::new(Cursor::new(book)).unwrap().len()).map(part).collect()
}

fn edited(book: &[u8], old: &str, new: &str) -> Vec<u8> {
    let parts: Vec<_> = parts(book).into_iter().map(|(name, text)| (name, text.replace(old, new))).collect();
    zipped(parts.iter().map(|(name, text)| (name.as_str(), text.as_bytes())))
}

fn ods(manifest: &str, rows: &str) -> Vec<u8> {
    let content =
        format!(r#"<office:spreadsheet><table:table table:name="Days">{rows}</table:table></office:spreadsheet>"#);
    let kind = "application/vnd.oasis.opendocument.spreadsheet";
    zipped(
        [("mimetype", kind), ("META-INF/manifest.xml", manifest), ("content.xml", &content)]
            .map(|(name, it)| (name, it.as_bytes())),
    )
}

/// A title, a banner, merged names, and cells of every type.
fn typed_workbook() -> Vec<u8> {
    let rows =
        "Draft\nnpc,start,end,location,priority,arrive_by,radius,meta:due,meta:blank\nada,,,hut\n,,,inn\n,\nbo,,,hut";
    workbook_with(&[("Days", rows), ("#Ideas", "npc,start,location\nzed,99:00,moon")], |tab| {
        let format = |code: &str| Format::new().set_num_format(code);
        tab.merge_range(0, 0, 0, 8, "Draft", &Format::new()).unwrap();
        tab.merge_range(2, 0, 4, 0, "ada", &Format::new()).unwrap();
        tab.merge_range(6, 0, 6, 3, "Visitors", &Format::new()).unwrap();
        let times = [
            (2, 1, 0.0, "h:mm"),
            (2, 2, 6.5, "h:mm AM/PM"),
            (3, 1, 6.5, "hh:mm:ss"),
            (3, 2, 24.0, "h:mm"),
            (5, 1, 1.0, "h:mm"),
            (5, 2, 25.0, "[h]:mm"),
        ];
        for (row, column, hours, code) in times {
            tab.write_number_with_format(row, column, hours / 24.0, &format(code)).unwrap();
        }
        tab.write_number_with_format(2, 4, 1000, &format("#,##0")).unwrap();
        tab.write_boolean(2, 5, true).unwrap();
        tab.write_formula(2, 6, Formula::new("=0.1+0.2").set_result("0.30000000000000004")).unwrap();
        tab.write_datetime_with_format(2, 7, ExcelDateTime::from_ymd(2030, 3, 1).unwrap(), &format("dd/mm/yy"))
            .unwrap();
        tab.write_formula(2, 8, Formula::new(r#"=" ""#).set_result(" ")).unwrap();
    })
}

fn assert_is_the_typed_town(town: &Value) {
    let first = json!({"id": "idle-0000", "start": "00:00", "end": "06:30", "activity": "idle", "location": "hut", "priority": 1000,
                       "arrive_by": true, "radius": 0.3, "meta": {"due": "2030-03-01"}});
    assert_eq!(town["schedules"][0]["blocks"][0], first);
    assert_eq!(column(&town["schedules"][0]["blocks"], "end"), ["06:30", "24:00"]);
    assert_eq!(column(&town["schedules"][1]["blocks"], "end"), ["25:00"]);
    assert_eq!(column(&town["npcs"], "id"), ["ada", "bo"]);
}

#[test]
fn a_tab_means_what_a_csv_does_wherever_the_workbook_is() {
    let mut tabs = Vec::from_iter(TOWN.into_iter().chain([SETTINGS]));
    tabs.sort();
    let (project, town) = (with_a_book(workbook(&tabs)), the_town());
    project.write("alone.xlsx", workbook(&tabs));
    project.migrate().expect(0, "applied a.town.xlsx");
    project.run("migrate --db alone.db --seeds alone.xlsx").expect(0, "applied alone.xlsx");
    std::fs::create_dir(project.path("numbered")).unwrap();
    project.write("numbered/1_a.town.xlsx", workbook(&tabs));
    project.run("migrate --db numbered.db --seeds numbered").expect(0, "applied");
    for path in ["seeds", "town.db", "alone.xlsx", "alone.db", "numbered", "numbered.db"] {
        assert_eq!(exported(&project, path), town, "{path}");
    }
    let files = [("a.town.xlsx", workbook(&tabs)), ("a.xlsx", Vec::new())];
    assert_eq!(townclock::Town::from_files(files).unwrap().npc_ids().count(), 3);

    // A write by RPC puts the town together again, from the text that the database keeps.
    let server = Server::start(project.command(&["serve", "--db", "town.db"]));
    server
        .call(
            "PutEntity",
            json!({"kind": "ENTITY_KIND_NPC", "json": r#"{"id": "cy", "schedule": "bo", "home": "hut"}"#}),
        )
        .unwrap();
    assert_eq!(column(&exported(&project, "town.db")["npcs"], "id"), ["cy", "ada", "bo"]);
}

#[test]
fn cells_are_read_by_their_type_and_merges_fill_their_rows() {
    let project = with_a_book(typed_workbook());
    assert_is_the_typed_town(&exported(&project, "seeds"));
    assert_eq!(project.said("seeds"), [""; 0]);
    // Databases keep this text and its checksum, so it may never change.
    project.migrate().expect(0, "applied");
    let rows = "# Draft\nnpc,start,end,location,priority,arrive_by,radius,meta:due,meta:blank\n\
                ada,00:00,06:30,hut,1000,TRUE,0.3,2030-03-01\nada,06:30,24:00,inn\n\nbo,01:00,25:00,hut\n# Visitors\n";
    assert_eq!(project.sql("SELECT text FROM repeatable_files"), [format!("{} Days\n{rows}", rows.len())]);
}

#[test]
fn a_numbered_workbook_may_be_saved_again_but_not_changed() {
    let project = Project::new(&[]);
    project.write("seeds/1_a.town.xlsx", workbook(&[DAY_OF_ADA]));
    project.migrate().expect(0, "applied");
    project.write(
        "seeds/1_a.town.xlsx",
        workbook_with(&[DAY_OF_ADA, ("#Notes", "hi")], |tab| _ = tab.set_column_width(0, 30)),
    );
    project.migrate().expect(0, "");
    project.write("seeds/1_a.town.xlsx", workbook(&[("Days", &DAY_OF_ADA.1.replace("hut", "inn"))]));
    project.migrate().expect(1, "seed_history");
}

#[test]
fn a_problem_names_its_tab_and_cell() {
    let places = ("Places", "id,x,y\nhut,0,0\ninn,east,0");
    let days = ("Days", "npc,start,end,location\nada,00:00,24:00,hut\nada,,,\nada,10:00,11:00,hutt\nada,12:00,,hut");
    let project =
        with_a_book(workbook_with(&[days, ("Loot", "Drop,Chance\nsword,5"), places, ("Sheet4", "")], |tab| {
            tab.write_formula(2, 1, Formula::new("=#REF!").set_result("#REF!")).unwrap();
            tab.write_formula(4, 2, Formula::new("=B5").set_result("777")).unwrap();
        }));
    project.write("seeds/a.town.xlsx", edited(&project.read("seeds/a.town.xlsx"), "<v>777</v>", ""));
    let expected = [
        "contract: tab `Days`, cell B3: `#REF!` is a spreadsheet's error",
        "unknown_reference: tab `Days`, cell D4: there is no location `hutt`; did you mean `hut`?",
        "contract: tab `Days`, cell C5: `#UNCALCULATED!` stands for a formula that was saved without its result",
        "no_effect: tab `Loot`: this tab is skipped: the headings `Drop`, `Chance` are not those of any kind of sheet; if it is only for people",
        "contract: tab `Places`, cell B3: `east` is not a number",
    ];
    let said = project.said("seeds");
    assert!(
        said.len() == expected.len() && said.iter().zip(expected).all(|(it, start)| it.starts_with(start)),
        "{said:#?}"
    );
    let second = &project.issues("seeds")[1];
    assert_eq!((&second["line"], &second["column"]), (&json!(4), &json!(4)));
}

#[test]
fn a_number_is_not_read_as_what_it_does_not_show() {
    for (number, format, words) in
        [(0.04, "0%", "`4%` is not a"), (6.3, "h:mm", "`6.3` is a bare number"), (-1e17, "h:mm", "is a bare number")]
    {
        let book = workbook_with(&[DAY_OF_ADA], |tab| {
            _ = tab.write_number_with_format(1, 1, number, &Format::new().set_num_format(format))
        });
        with_a_book(book).run("check seeds").expect(1, words);
    }
    let text = |text: &str| {
        format!(r#"<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>"#)
    };
    let links = |minutes: &str| {
        let [headings, ends] = [["from", "to", "minutes"].map(text).concat(), ["a", "b"].map(text).concat()];
        with_a_book(ods(
            "",
            &format!("<table:table-row>{headings}</table:table-row><table:table-row>{ends}{minutes}</table:table-row>"),
        ))
    };
    links(r#"<table:table-cell office:value-type="percentage" office:value="0.5"/>"#)
        .run("check seeds")
        .expect(1, "`50%` is not a number");
    links(r#"<table:table-cell table:formula="of:=5"/>"#).run("check seeds").expect(1, "cell C2: `#UNCALCULATED!`");
    links(r#"<table:table-cell table:formula="of:=A9"><text:p/></table:table-cell>"#)
        .run("check seeds")
        .expect(0, "no problems");
}

#[test]
fn a_workbook_has_its_own_week_and_tabs_of_its_own() {
    let grid = ("Grid", "npc,one 06:00,three 06:00\nada,hut,inn");
    let project = with_a_book(workbook(&[
        grid,
        ("Todo", "Task,Who,Status\nbeds,me,open"),
        ("Settings", "setting,value\nweekdays,one|two|three"),
    ]));
    project.run("check seeds").expect(0, "tab `Todo`: this tab is skipped").expect(0, "0 errors, 1 warning");
    assert_eq!(project.active("seeds", "ada", "day 1 12:00"), "idle-two-0000");
    project.write("seeds/a.town.ods", project.read("seeds/a.town.xlsx"));
    project.run("check seeds").expect(1, "this workbook is in the folder twice").expect(1, "1 error");
}

#[test]
fn what_is_damaged_encrypted_or_too_large_is_refused() {
    let sound = workbook(&[DAY_OF_ADA]);
    let compound = |stream: &str| {
        b"\xd0\xcf\x11\xe0".iter().copied().chain(stream.encode_utf16().flat_map(u16::to_le_bytes)).collect::<Vec<u8>>()
    };
    // Each part then says in the directory that it unpacks to 1 GiB.
    let mut swollen = sound.clone();
    for at in (0..sound.len()).filter(|at| sound[*at..].starts_with(b"PK\x01\x02")) {
        swollen[at + 24..at + 28].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    }
    let mut flipped = sound.clone();
    flipped[sound.len() / 4] ^= 0xff;
    let cell = |repeats: u32, text: &str| {
        format!(
            r#"<table:table-cell table:number-columns-repeated="{repeats}" office:value-type="string"><text:p>{text}</text:p></table:table-cell>"#
        )
    };
    let rows = |repeats: u32, cells: String| {
        format!(r#"<table:table-row table:number-rows-repeated="{repeats}">{cells}</table:table-row>"#)
    };
    for (bytes, words) in [
        (sound[..sound.len() / 2].to_vec(), "this workbook is damaged"),
        (flipped, "this workbook is damaged"),
        (edited(&sound, "</sheetData>", "<row"), "this workbook is damaged"),
        (Vec::new(), "this is not a workbook"),
        (DAY_OF_ADA.1.into(), "if it is text, name it `.csv`"),
        ("version https://git-lfs.github.com/spec/v1".into(), "git lfs pull"),
        (zipped([("a.txt", &b"hi"[..])]), "this is no `.xlsx` or `.ods` workbook"),
        (compound("EncryptedPackage"), "this workbook is encrypted; save it without a password"),
        (ods("<manifest:encryption-data/>", ""), "this workbook is encrypted"),
        (edited(&ods("", ""), "</office:spreadsheet>", ""), "its content is cut short"),
        (compound("Workbook"), "the old `.xls` format"),
        (swollen, "too_large: this workbook is too large: it unpacks to more than 2 GiB"),
        (ods("", &rows(1_000_000, cell(16_000, "x"))), "its tabs span more than 20 million cells"),
        (ods("", &rows(1_000_000, cell(1, &"x".repeat(1000)))), "its cells unpack to more than 512 MiB"),
        (workbook(&[("Sheet1", "")]), "this workbook has no tab to read"),
    ] {
        let said = with_a_book(bytes).said("seeds");
        assert!(said.len() == 1 && said[0].contains(words), "wanted {words:?}, got {said:?}");
    }
}

#[test]
fn empty_formatted_rows_change_nothing() {
    let empty: String = (3..60_000)
        .map(|row| format!(r#"<row r="{row}" s="0" customFormat="1"><c r="A{row}" s="0"/></row>"#))
        .collect();
    let last = r#"<row r="60000"><c r="B60000" t="inlineStr"><is><t>x</t></is></c></row></sheetData>"#;
    let project = with_a_book(edited(&workbook(&[DAY_OF_ADA]), "</sheetData>", &(empty + last)));
    project.run("check seeds").expect(1, "tab `Days`, cell B60000: this row has nothing else").expect(1, "1 error");
}

#[test]
fn only_a_workbook_named_for_a_town_is_a_seed() {
    let project = Project::new(&[]);
    project.write("seeds/days.xlsx", workbook(&[("#Notes", "hi"), DAY_OF_ADA]));
    project.run("check seeds").expect(1, "this folder has no seeds").expect(1, "rename it `days.town.xlsx`");
    project.seed("t.json", "{}");
    project.run("check seeds").expect(0, "this workbook is not read").expect(0, "0 NPCs");
    project.seed("days.csv", &DAY_OF_ADA.1.replace(',', ";").replace("00:00", "12:00:00 AM"));
    project.run("check seeds --deny-warnings").expect(0, "no problems");
    project.seed("days.csv", &DAY_OF_ADA.1.replace("hut", "inn"));
    project.run("check seeds").expect(0, "this workbook is not read, and differs from `days.csv`, which is");
    project.seed(
        "days.csv",
        &format!("{},meta:x\n{},WAHR", DAY_OF_ADA.1.lines().next().unwrap(), DAY_OF_ADA.1.lines().last().unwrap()),
    );
    let ticked = |tab: &mut Worksheet| _ = tab.write(0, 5, "meta:x").unwrap().write(1, 5, true);
    project.write("seeds/days.xlsx", workbook_with(&[DAY_OF_ADA], ticked));
    project.run("check seeds --deny-warnings").expect(0, "no problems");
    project.write("seeds/1_more.xlsx", workbook(&[DAY_OF_ADA]));
    project.run("check seeds").expect(1, "rename it `1_more.town.xlsx`");
}

#[test]
fn a_watched_workbook_is_followed_through_a_save_by_renaming() {
    let project = with_a_book(workbook(&[DAY_OF_ADA]));
    project.seed("t.json", "{}");
    let server = Server::start(project.command(&["serve", "--seeds", "seeds", "--watch"]));
    let rename = |from: &str, to: &str| {
        std::fs::rename(project.path(&format!("seeds/{from}")), project.path(&format!("seeds/{to}"))).unwrap()
    };
    ["~$a.town.xlsx", ".~lock.a.town.xlsx#"].into_iter().for_each(|lock| project.seed(lock, "somebody"));
    // As Excel saves, and as LibreOffice does.
    for (revision, (place, new, old)) in
        (2..).zip([("inn", "5F3A1000", Some("1B2C3D4E.tmp")), ("mill", "lu1234.tmp", None)])
    {
        project.write(&format!("seeds/{new}"), workbook(&[("Days", &DAY_OF_ADA.1.replace("hut", place))]));
        old.into_iter().for_each(|old| rename("a.town.xlsx", old));
        std::thread::sleep(std::time::Duration::from_millis(300));
        rename(new, "a.town.xlsx");
        let answer = || server.resolve(json!({"npcId": "ada", "time": 0}));
        eventually(|| answer()["block"]["locationId"] == place);
        assert_eq!(number(&answer()["contentRevision"]), revision, "no town without the workbook came between");
    }
}

/// Text that a spreadsheet, or a sheet's own rules, could take for something else.
fn awkward_town() -> Value {
    let words = [
        "=SUM(A1)", "+1", "-x", "'=quoted", "# no", "#REF!", "Err:502", "Total", "id", "007", "1e5", "TRUE", "a|b, c",
        "_x0041_", "3-5", "\"q\"",
    ];
    let each = |entity: fn(&str) -> Value| words.map(entity).to_vec();
    json!({
        "calendar": {"seasons": each(|id| json!({"id": id, "days": 2})), "meta": {"a": "b"}}, "vocabulary": {"animation_tags": []},
        "facts": each(|id| json!({"id": id, "default": id})),
        "locations": each(|id| json!({"id": id})),
        "items": each(|id| json!({"id": id, "location": id, "tags": [id], "position": [0.1 + 0.2, 1e-7, 3], "meta": {id: format!("{id}\n\t{id} ")}})),
        "chains": each(|id| json!({"id": id, "actions": [{"action": "idle", "output": {"name": id}}]})),
        "schedules": each(|id| json!({"id": id, "blocks": [{"start": "00:00", "activity": "idle", "location": id, "when": {"facts": {id: id}}}]})),
        "npcs": each(|id| json!({"id": id, "name": id, "schedule": id, "needs": [], "facts": {id: id}})),
    })
}

/// A project with a workbook for each of some towns, and the PATH of each town.
fn exports() -> (Project, [&'static str; 3]) {
    let (project, towns) = (Project::new(&[]), ["--demo", "every_key.json", "awkward.json"]);
    project.write("every_key.json", EVERY_KEY);
    project.write("awkward.json", awkward_town().to_string());
    for (index, town) in towns.iter().enumerate() {
        project.run(&format!("export {town} --format xlsx --out {index}.xlsx")).expect(0, "created");
    }
    (project, towns)
}

#[test]
fn an_export_loads_back_and_has_no_formula() {
    let (project, towns) = exports();
    for (index, town) in towns.iter().enumerate() {
        assert_eq!(exported(&project, &format!("{index}.xlsx")), exported(&project, town), "{town}");
        assert!(parts(&project.read(&format!("{index}.xlsx"))).iter().all(|(_, xml)| !xml.contains("<f>")));
    }
    project.run("check 0.xlsx --deny-warnings").expect(0, "no problems");
    project.run("export --demo --format xlsx --out folder").expect(0, "created folder/main.town.xlsx");
    project.run("export --demo --format xlsx --out 0.xlsx").expect(2, "is there already");
    project.run("export --demo --format xlsx").expect(2, "give --out");
    project.write("long.json", json!({"npcs": [{"id": "a", "meta": {"b": "c".repeat(40_000)}}]}).to_string());
    project.run("export long.json --format xlsx --out long.xlsx").expect(2, "cannot hold the tab `NPCs`");
}

#[test]
fn the_starter_workbook_is_the_starter_town_and_is_ready_to_edit() {
    let project = Project::new(&[]);
    project.run("init plain").expect(0, "created");
    project.run("init book --workbook").expect(0, "created book/seeds/main.town.xlsx");
    assert_eq!(project.path("book/seeds").read_dir().unwrap().count(), 1);
    assert_eq!(exported(&project, "book/seeds"), exported(&project, "plain/seeds"));
    project.run("check book/seeds --deny-warnings").expect(0, "no problems");
    project.run("test book/seeds book/scenarios").expect(0, "1 passed");
    let tabs: Vec<_> = parts(&project.read("book/seeds/main.town.xlsx"))
        .into_iter()
        .filter(|(name, _)| name.starts_with("xl/worksheets/"))
        .collect();
    assert!(tabs.len() == 13 && tabs.iter().all(|(_, xml)| xml.contains(r#"state="frozen""#)));
    assert!(["Locations!$A$2", "work,eat,sleep", "sun,rain"].iter().all(|list| tabs[0].1.contains(list)));
}

#[test]
#[ignore = "needs LibreOffice"]
fn a_workbook_means_the_same_after_libreoffice_has_saved_it() {
    let (project, towns) = exports();
    project.write("typed.xlsx", typed_workbook());
    for format in ["xlsx", "ods"] {
        let mut office = std::process::Command::new("soffice");
        office.current_dir(project.path("")).env("HOME", project.path(""));
        office.args([
            "--headless",
            "--convert-to",
            format,
            "--outdir",
            "saved",
            "0.xlsx",
            "1.xlsx",
            "2.xlsx",
            "typed.xlsx",
        ]);
        Run::of(&mut office).expect(0, "");
        for (index, town) in towns.iter().enumerate() {
            assert_eq!(
                exported(&project, &format!("saved/{index}.{format}")),
                exported(&project, town),
                "{town} as {format}"
            );
        }
        assert_is_the_typed_town(&exported(&project, &format!("saved/typed.{format}")));
    }
}
