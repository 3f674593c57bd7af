//! Commands that only read need no right to write.

#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;

use crate::support::*;

const NOBODY: u32 = 65534;

fn set_mode(project: &Project, name: &str, mode: u32) {
    std::fs::set_permissions(project.path(name), PermissionsExt::from_mode(mode)).unwrap();
}

#[test]
fn a_database_is_read_whole_whatever_may_not_be_written() {
    let project = Project::new(&[("1_smith.json", SMITH)]);
    // Root may write anything, so another user runs a copy of the binary that it can reach.
    std::fs::copy(env!("CARGO_BIN_EXE_townclock"), project.path("townclock")).unwrap();
    std::fs::create_dir(project.path("out")).unwrap();
    [("", 0o755), ("out", 0o777)].iter().for_each(|(name, mode)| set_mode(&project, name, *mode));
    let run = |arguments: &str| {
        let mut command = std::process::Command::new(project.path("townclock"));
        if rustix::process::geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        Run::of(command.args(arguments.split(' ')).current_dir(project.path("")))
    };

    // While a server has the database, the mill is in its log alone.
    let server = project.serve();
    project.seed("2_mill.sql", MILL);
    project.migrate().expect(0, "revision 2");
    let copy = |folder: &str, files: &[&str], (file_mode, folder_mode)| {
        std::fs::create_dir(project.path(folder)).unwrap();
        for file in files {
            project.write(&format!("{folder}/{file}"), project.read(file));
            set_mode(&project, &format!("{folder}/{file}"), file_mode);
        }
        set_mode(&project, folder, folder_mode);
        (folder.to_owned(), files.len())
    };
    let mut folders = vec![
        copy("crashed", &["town.db", "town.db-wal", "town.db-shm"], (0o444, 0o555)),
        copy("log_alone", &["town.db", "town.db-wal"], (0o444, 0o555)),
    ];
    drop(server);
    project.sql("PRAGMA wal_checkpoint(TRUNCATE)");
    for (folder, modes) in [("closed", (0o444, 0o555)), ("open_file", (0o666, 0o555)), ("open_folder", (0o444, 0o777))]
    {
        folders.push(copy(folder, &["town.db"], modes));
    }

    for (folder, file_count) in folders {
        run(&format!("check {folder}/town.db")).expect(0, "");
        run(&format!("export {folder}/town.db")).expect(0, "miller");
        run(&format!("migrate status --db {folder}/town.db --seeds seeds")).expect(0, "applied   2_mill.sql");
        run(&format!("backup --db {folder}/town.db out/{folder}.db")).expect(0, "wrote");
        run(&format!("export out/{folder}.db")).expect(0, "miller");
        assert_eq!(project.path(&folder).read_dir().unwrap().count(), file_count, "{folder}");
        set_mode(&project, &folder, 0o755);
    }
}
