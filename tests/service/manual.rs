//! The examples in the README and docs/ do what they show.

use calamine::Reader;

use crate::support::*;

/// Each fenced block: the text before it, its language and its body.
fn fenced(page: &str) -> Vec<(&str, &str, &str)> {
    let pieces: Vec<&str> = page.split("```").collect();
    let blocks = pieces.chunks_exact(2).map(|pair| (pair[0], pair[1].split_once('\n').unwrap()));
    blocks.map(|(before, (language, body))| (before, language, body)).collect()
}

/// Does to the tutorial's workbook what the text says: adds the rows of its tables, and sets cells.
fn edit_the_workbook(project: &Project, text: &str) {
    const PATH: &str = "seeds/main.town.xlsx";
    for step in text.split("the tab `").skip(1) {
        let (name, step) = step.split_once('`').unwrap();
        let mut book = calamine::Xlsx::new(std::io::Cursor::new(project.read(PATH))).unwrap();
        let cells =
            |range: calamine::Range<_>| range.rows().map(|row| row.iter().map(ToString::to_string).collect()).collect();
        let mut tabs: Vec<(String, Vec<Vec<String>>)> =
            book.worksheets().into_iter().map(|(name, it)| (name, cells(it))).collect();
        let (_, rows) = tabs.iter_mut().find(|(it, _)| it == name).unwrap();
        if let Some((cell, rest)) = step.strip_prefix(", set cell ").and_then(|it| it.split_once(" to `")) {
            let (row, column) = (cell[1..].parse::<usize>().unwrap() - 1, usize::from(cell.as_bytes()[0] - b'A'));
            rows[row][column] = rest.split('`').next().unwrap().to_owned();
        }
        let lines = step.lines().filter(|line| line.starts_with("| ") && !line.starts_with("| ---"));
        let table: Vec<Vec<&str>> =
            lines.map(|line| line[1..line.len() - 1].split('|').map(str::trim).collect()).collect();
        for added in table.iter().skip(1) {
            let new: Vec<String> =
                table[0].iter().map(|it| it.to_string()).filter(|it| !rows[0].contains(it)).collect();
            rows[0].extend(new);
            let under =
                |heading: &String| table[0].iter().position(|it| it == heading).map_or("", |it| added[it]).to_owned();
            rows.push(rows[0].iter().map(under).collect());
        }
        let mut saved = rust_xlsxwriter::Workbook::new();
        for (name, rows) in tabs {
            saved.add_worksheet().set_name(name).unwrap().write_row_matrix(0, 0, rows).unwrap();
        }
        project.write(PATH, saved.save_to_buffer().unwrap());
    }
}

/// Saves the page's files and runs its console sessions. Gives the number of commands.
fn follow(page: &str) -> usize {
    let (project, page) = (Project::new(&[]), page.replace("\r\n", "\n"));
    let mut commands = 0;
    for (before, language, body) in fenced(&page) {
        edit_the_workbook(&project, before);
        if let Some((_, name)) = before.split_once("Save this as `") {
            project.write(name.split('`').next().unwrap(), body);
        }
        for (command, shown) in
            body.split("$ ").skip(1).filter(|_| language == "console").filter_map(|it| it.split_once('\n'))
        {
            let (command, code) = command.strip_suffix(" # exits with 1").map_or((command, 0), |it| (it, 1));
            let arguments = command.trim_start_matches("cargo run -q -- ").trim_start_matches("townclock ").split(' ');
            let sample_town = concat!(env!("CARGO_MANIFEST_DIR"), "/migrations/seeds");
            let arguments: Vec<&str> =
                arguments.map(|it| if it == "migrations/seeds" { sample_town } else { it }).collect();
            assert_eq!(project.run_with(&arguments).expect(code, "").stdout, shown, "{command}");
            commands += 1;
        }
    }
    commands
}

#[test]
fn the_readme_and_the_tutorial_print_what_they_show() {
    assert_eq!(follow(include_str!("../../README.md")), 1);
    assert_eq!(follow(include_str!("../../docs/scenarios.md")), 2);
    assert_eq!(follow(include_str!("../../docs/getting-started.md")), 9);
    assert_eq!(follow(include_str!("../../docs/ci.md")), 2);
    assert_eq!(follow(include_str!("../../docs/roads.md")), 1);
    assert_eq!(follow(include_str!("../../docs/contracts.md")), 1);
    assert_eq!(follow(include_str!("../../docs/recipes.md")), 8);
}

#[test]
fn the_godot_tutorials_town_has_no_problems() {
    let page = include_str!("../../docs/godot.md").replace("\r\n", "\n");
    let (_, _, town) = fenced(&page).into_iter().find(|(_, language, _)| *language == "json").unwrap();
    Project::new(&[("town.json", town)]).run("check --deny-warnings seeds").expect(0, "no problems");
}

#[test]
fn the_reference_examples_load() {
    let page = [
        include_str!("../../docs/activities.md"),
        include_str!("../../docs/seeds.md"),
        include_str!("../../docs/content.md").split("Any entity, block").next().unwrap(),
    ]
    .concat()
    .replace("\r\n", "\n");
    let project = Project::new(&[("0_smith.json", SMITH)]);
    for (index, (_, language, body)) in fenced(&page).into_iter().enumerate() {
        project.seed(&format!("{}_example.{language}", index + 1), body);
    }
    project.migrate().expect(0, "applied 4_example.sql");
}
