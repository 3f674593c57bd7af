//! The formats in which other games keep schedules, so that such a file is called what it is.

use super::Source;
use crate::problem::{Code, Problem};

const BY_ENDING: [(&str, &str); 9] = [
    ("yaml yml", "YAML"),
    ("toml", "TOML"),
    ("ini cfg", "an INI file"),
    ("xml tmx", "XML"),
    ("tres tscn res", "a Godot resource"),
    ("asset prefab unity", "a Unity asset"),
    ("ron", "RON"),
    ("lua gd cs js ts py rs cpp", "source code"),
    ("md", "Markdown"),
];

/// By a key at the top of a JSON file.
const BY_KEY: [(&str, &str); 3] =
    [("Changes", "a Content Patcher file"), ("tiledversion", "a Tiled map"), ("__header__", "an LDtk project")];

impl Source {
    /// For a file in which no content was found.
    pub fn other_format(&self) -> Option<Problem> {
        let keys = self.outline();
        let ending = self.name.rsplit_once('.').map(|(_, ending)| ending.to_lowercase());
        let (_, format) = match keys {
            Some(keys) => BY_KEY.into_iter().find(|(key, _)| keys.iter().any(|it| it.key == *key)),
            None => {
                BY_ENDING.into_iter().find(|(endings, _)| endings.split(' ').any(|it| Some(it) == ending.as_deref()))
            }
        }?;
        let message = format!("this is {format}, which townclock does not read");
        let hint = "write its schedules into a sheet with the headings `npc,start,end,activity,location`, a row for each block";
        Some(Problem::new(Code::Syntax, "", message, hint).in_file(&self.name))
    }
}
