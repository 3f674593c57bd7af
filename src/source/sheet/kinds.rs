//! The kinds of sheet, and the headings of each.

use strum::VariantArray;

use super::columns::Form::{self, *};
use crate::content::document::Section;
use crate::time::{HOUR, MINUTE};

/// In the order of an export's tabs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, VariantArray)]
pub enum Kind {
    Blocks,
    Grid,
    Npcs,
    Locations,
    Links,
    Items,
    Facts,
    Activities,
    Chains,
    Needs,
    Seasons,
    Times,
    Settings,
}

/// Its name, where its value goes, how a cell is read, and its other spellings in lower case without spaces or signs.
///
/// The place is a path of keys from the row's entity, and is the name itself if empty. It starts with `../` for a key of
/// the schedule, chain or need that the row is part of. A name that ends in `:` is followed by a name of the designer's.
pub type Heading = (&'static str, &'static str, Form, &'static str);

pub struct About {
    /// The name of its tab in an export.
    pub title: &'static str,
    /// The words in a tab's name that stand for it.
    pub names: &'static str,
    pub section: Section,
    /// The key of the list that each row is an entry of, unless a row is a whole entity.
    pub parts: Option<&'static str>,
    /// What an export always has, and a message gives as an example.
    pub usual: &'static str,
    /// One of each.
    pub required: &'static [&'static [&'static str]],
    /// An earlier table goes before a later one.
    pub tables: &'static [&'static [Heading]],
}

const BLOCKS: &[Heading] = &[
    ("schedule", "../id", Text, "scheduleid schedulename"),
    ("npc", "../npcs", Text, "npcid npcname character who"),
    ("extend", "../extend", Text, "extends extendid"),
    ("jitter_minutes", "../jitter_minutes", Number, "jitter"),
    ("id", "", Text, "block blockid blockname"),
    ("start", "", Clock, "starttime timestart starts startsat startat from begin begins"),
    ("end", "", Clock, "endtime timeend ends endsat endat to until finish"),
    ("activity", "", Text, "activitytype activityid"),
    ("location", "", Text, "locationid place where"),
    ("location_choices", "", List, "locations choices"),
    ("interaction_tag", "", Text, "tag interaction"),
    ("animation_tag", "", Text, "animation"),
    ("priority", "", Number, ""),
    ("arrive_by", "", Flag, ""),
    ("chain", "", Text, "chainid"),
    ("with", "", List, "withnpcs"),
    ("yields_to_needs", "", Text, ""),
    ("radius", "", Number, ""),
    ("allow", "", List, ""),
    ("start_hour", "start", Part(HOUR), "starthours hourstart"),
    ("end_hour", "end", Part(HOUR), "endhours hourend"),
    ("start_minute", "start", Part(MINUTE), "startminutes startmin minutestart"),
    ("end_minute", "end", Part(MINUTE), "endminutes endmin minuteend"),
    ("schedule:allow", "../allow", List, ""),
    ("schedule:json", "../.", Keys, ""),
];

/// These are tried last, so that `Start (HH:MM)` and `NPC(s)` stay `start` and `npc`.
pub const MORE_FOR_BLOCKS: &[Heading] = &[
    ("schedule", "../id", Text, "routine routineid"),
    ("npc", "../npcs", Text, "characterid charactername char charid person villager actor actorid agent agentid"),
    ("npcs", "../npcs", List, "npcids characters people"),
    ("for", "../for", Participants, "forwhom"),
    ("for:npcs", "../for/npcs", List, "fornpc"),
    ("for:schedules", "../for/schedules", List, "forschedule"),
    ("time", "start", Span, "timeofday timeslot times clock"),
    ("start_hour", "start", Part(HOUR), "hour"),
    ("start_minute", "start", Part(MINUTE), "minute"),
    ("start_hhmm", "start", Hhmm, "hhmm timehhmm"),
    ("end_hhmm", "end", Hhmm, ""),
    ("activity", "", Text, "action actiontype actionid activityname task doing what"),
    ("interaction_tag", "", Text, "uses itemtag"),
    ("choose", "", Text, ""),
    ("once", "", Flag, "onlyonce"),
    (
        "location",
        "",
        Text,
        "locationname placeid area areaid room roomid scene sceneid scenename map mapid destination",
    ),
    ("animation_tag", "", Text, "anim animationname"),
    ("x", "position", Axis(0), "posx xpos positionx mapx"),
    ("y", "position", Axis(1), "posy ypos positiony mapy"),
    ("z", "position", Axis(2), "posz zpos positionz"),
];

const POSITION: &[Heading] = &[
    ("position", "", Position, ""),
    ("x", "position", Axis(0), ""),
    ("y", "position", Axis(1), ""),
    ("z", "position", Axis(2), ""),
];

/// The headings of a `when` at that place.
macro_rules! conditions {
    ($when:literal) => {
        &[
            ("days", concat!($when, "/days"), Days, "day weekday weekdays dayofweek daysofweek"),
            ("seasons", concat!($when, "/seasons"), Seasons, "season month months"),
            ("dates", concat!($when, "/dates"), Dates, "date"),
            ("every", concat!($when, "/every"), Every, "everydays"),
            ("chance", concat!($when, "/chance"), Chance, "probability"),
            ("any", concat!($when, "/any"), Alternatives, "anyof when condition conditions requirement requires"),
            ("not", concat!($when, "/not"), Words, "unless except"),
            ("fact:", concat!($when, "/facts"), FactTest, "facts"),
        ]
    };
}

const CONDITIONS: &[Heading] = conditions!("when");
const REQUIREMENT: &[Heading] = conditions!("../when");

const OF_ANY: &[Heading] = &[("meta:", "meta", Text, ""), ("json", ".", Keys, "")];

const NPCS: &[Heading] = &[
    ("id", "", Text, "npc npcid character characterid charid who person villager"),
    ("name", "", Text, "displayname fullname npcname charactername"),
    ("schedule", "", Text, "scheduleid routine"),
    ("home", "", Text, "homeid homelocation house residence lives livesat"),
    ("work", "", Text, "workid worklocation workplace worksat"),
    ("count", "", Number, "howmany copies"),
    ("speed", "", Number, ""),
    ("needs", "", List, ""),
    ("place:", "places", Text, "places"),
    ("fact:", "facts", FactValue, "facts"),
    ("move:when", "moves/when", Words, "moveswhen"),
    ("move:home", "moves/home", Text, "moveshome movesto"),
    ("move:work", "moves/work", Text, "moveswork"),
    ("moves", "", Json, ""),
];

const LOCATIONS: &[Heading] = &[
    ("id", "", Text, "location locationid place placeid area areaid"),
    ("name", "", Text, "displayname locationname placename"),
    ("hours", "", Hours, "openinghours openhours"),
    ("opens", "hours", Opening("start"), "opensat open"),
    ("closes", "hours", Opening("end"), "closesat close"),
    ("staffed_by", "", Text, ""),
    ("entrance", "", Position, ""),
    ("waypoint:", "waypoints", Position, "waypoints"),
    ("waypoints", "", Json, ""),
    ("zones", "", Json, ""),
    ("routes", "", Json, ""),
    ("mark_groups", "", Json, ""),
];

const LINKS: &[Heading] = &[
    ("from", "", Text, "fromid fromlocation origin"),
    ("to", "", Text, "toid tolocation destination"),
    ("minutes", "", Number, "min mins travelminutes walkminutes timemin timeminutes traveltimemin walktimemin"),
    ("one_way", "", Flag, ""),
    ("hours", "", Hours, "openinghours openhours open"),
    ("wait", "", Flag, ""),
    ("points", "", Json, ""),
];

const ITEMS: &[Heading] = &[
    ("id", "", Text, "item itemid object objectid"),
    ("location", "", Text, "locationid place where"),
    ("name", "", Text, "itemname"),
    ("type", "", Text, "itemtype"),
    ("tags", "", List, "tag interactiontag interactiontags"),
    ("slots", "", Number, ""),
    ("seats", "", Count, ""),
    ("portable", "", Flag, ""),
    ("facing", "", Number, "facingdegrees"),
    ("owner:npc", "owner/npc", Text, "owner"),
    ("owner:npcs", "owner/npcs", List, "owners"),
    ("owner:home", "owner/home", Text, ""),
    ("owner:work", "owner/work", Text, ""),
    ("points_of_interest", "", Json, ""),
];

const FACTS: &[Heading] = &[
    ("id", "", Text, "fact factid"),
    ("default", "", FactDefault, "defaultvalue initial"),
    ("values", "", List, "possiblevalues options"),
    ("counts:location", "counts/location", Text, "countsat"),
    ("counts:name", "counts/items/name", Text, "countsitem countsitems countsitemname countsitemsname"),
    ("counts:type", "counts/items/type", Text, "countsitemtype countsitemstype"),
    ("counts:tag", "counts/items/tag", Text, "countsitemtag countsitemstag"),
    ("counts:working_at", "counts/working_at", Text, "workingat"),
    ("counts:npcs", "counts/npcs", List, "countsnpc"),
];

const ACTIVITIES: &[Heading] = &[
    ("id", "", Text, "activity activityid"),
    ("like", "", Text, ""),
    ("interaction_tag", "", Text, "tag interaction"),
    ("animation_tag", "", Text, "animation"),
    ("requires_reservation", "", Flag, ""),
    ("steps", "", Json, ""),
];

const CHAINS: &[Heading] = &[
    ("chain", "../id", Text, "id chainid"),
    ("otherwise", "../otherwise", Text, ""),
    ("finally", "../finally", Text, ""),
    ("action", "", Text, ""),
    ("location", "", Text, "place where"),
    ("item:tag", "item/tag", Text, "tag"),
    ("item:name", "item/name", Text, ""),
    ("item:type", "item/type", Text, ""),
    ("item:ownership", "item/ownership", Text, ""),
    ("item:reserved", "item/reserved", Flag, ""),
    ("item:in_use", "item/in_use", Flag, ""),
    ("item:needs_slot", "item/needs_slot", Flag, ""),
    ("item:point_of_interest", "item/point_of_interest", Text, ""),
    ("endpoint:action", "endpoint/action", Text, ""),
    ("endpoint:animation_tag", "endpoint/animation_tag", Text, "animationtag animation"),
    ("endpoint:duration_seconds", "endpoint/duration_seconds", Number, "durationseconds seconds"),
    ("endpoint:keeps_progress", "endpoint/keeps_progress", Flag, "keepsprogress"),
    ("consumes:name", "consumes/name", Text, "consumes usesup"),
    ("consumes:type", "consumes/type", Text, ""),
    ("consumes:tag", "consumes/tag", Text, ""),
    ("output:name", "output/name", Text, "output makes produces"),
    ("output:type", "output/type", Text, ""),
    ("output:tags", "output/tags", List, ""),
    ("output:cap", "output/cap", Number, ""),
    ("target:point", "target/point", Position, ""),
    ("target:item", "target/item", Text, ""),
    ("target:npc", "target/npc", Text, ""),
    ("target:object", "target/object", Text, ""),
    ("look", "", Text, ""),
    ("mount", "", Text, ""),
    ("update_each_loop", "", Flag, ""),
    ("ownership", "", Text, ""),
    ("zone", "", NumberOrName, ""),
    ("route", "", NumberOrName, ""),
    ("threshold", "", Number, ""),
    ("near", "", Text, ""),
    ("far", "", Text, ""),
    ("speed", "", Number, ""),
    ("stop_radius", "", Number, ""),
    ("vel_lerp", "", Number, ""),
    ("follow", "", Flag, ""),
    ("physics", "", Text, ""),
    ("waypoints", "", Waypoints, ""),
    ("arrive_radius", "", Number, ""),
    ("loop", "", Flag, ""),
    ("hub", "", Text, ""),
    ("store", "", Text, ""),
    ("table", "", Text, ""),
    ("chain:json", "../.", Keys, ""),
];

const NEEDS: &[Heading] = &[
    ("need", "../id", Text, "id needid"),
    ("drain_per_hour", "../drain_per_hour", Number, "drain"),
    ("threshold", "../threshold", Number, ""),
    ("critical", "../critical", Number, ""),
    ("satisfied", "../satisfied", Number, ""),
    ("activity", "", Text, ""),
    ("location", "", Text, "place where"),
    ("location_choices", "", List, "locations choices"),
    ("choose", "", Text, ""),
    ("interaction_tag", "", Text, "tag interaction"),
    ("animation_tag", "", Text, "animation"),
    ("chain", "", Text, ""),
    ("restore_per_hour", "", Number, "restore"),
    ("allow", "", List, ""),
    ("need:json", "../.", Keys, ""),
];

const SEASONS: &[Heading] = &[("season", "id", Text, "id seasonid month"), ("days", "", Number, "length numberofdays")];

const TIMES: &[Heading] = &[
    ("name", "", Text, "id timename daypart partofday"),
    ("time", "", Clock, "default at clock"),
    ("seasons", "", List, "season month months"),
    ("season:", "by_season", Clock, ""),
    ("json", ".", Keys, ""),
];

const SETTINGS: &[Heading] = &[("setting", "", Text, "key"), ("value", "", Text, "")];

/// What the `setting` column may name. Their places start at the document.
pub const EACH_SETTING: &[Heading] = &[
    ("edition", "", Number, ""),
    ("weekdays", "calendar/weekdays", List, ""),
    ("start_date", "calendar/start_date", Text, ""),
    ("time_scale", "calendar/time_scale", Number, ""),
    ("units_per_metre", "", Number, "unitspermeter"),
    ("animation_tags", "vocabulary/animation_tags", List, ""),
    ("interaction_tags", "vocabulary/interaction_tags", List, ""),
    ("calendar:json", "calendar", Keys, ""),
    ("vocabulary:json", "vocabulary", Keys, ""),
];

/// The axes' other spellings, which are in `MORE_FOR_BLOCKS` too.
const AXES: &[Heading] = MORE_FOR_BLOCKS.split_at(MORE_FOR_BLOCKS.len() - 3).1;

impl Kind {
    pub fn about(self) -> About {
        let about = |title, names, section, usual, required, tables| About {
            title,
            names,
            section,
            parts: None,
            usual,
            required,
            tables,
        };
        match self {
            Self::Blocks => About {
                parts: Some("blocks"),
                ..about(
                    "Schedules",
                    "schedule schedules block blocks routine routines timetable",
                    Section::Schedules,
                    "schedule,start,end,activity,location",
                    &[&["npc", "schedule"], &["start"], &["location", "location_choices"]],
                    &[BLOCKS, POSITION, CONDITIONS, OF_ANY, MORE_FOR_BLOCKS],
                )
            },
            Self::Grid => About {
                title: "Grid",
                names: "grid",
                usual: "npc,06:00,09:00,12:00,15:00,18:00,22:00",
                required: &[&["npc", "schedule"]],
                ..Self::Blocks.about()
            },
            Self::Npcs => about(
                "NPCs",
                "npc npcs people characters villagers roster cast townsfolk residents",
                Section::Npcs,
                "id,name,schedule,home,work,count",
                &[&["id"]],
                &[NPCS, OF_ANY],
            ),
            Self::Locations => about(
                "Locations",
                "location locations place places areas buildings rooms map",
                Section::Locations,
                "id,name,x,y,hours",
                &[&["id"]],
                &[LOCATIONS, POSITION, AXES, OF_ANY],
            ),
            Self::Links => about(
                "Links",
                "link links roads paths connections",
                Section::Links,
                "from,to,minutes",
                &[&["from"], &["to"]],
                &[LINKS, CONDITIONS, OF_ANY],
            ),
            Self::Items => about(
                "Items",
                "item items furniture objects props",
                Section::Items,
                "id,location,tags,slots,seats",
                &[&["id"], &["location"]],
                &[ITEMS, POSITION, AXES, OF_ANY],
            ),
            Self::Facts => about(
                "Facts",
                "fact facts",
                Section::Facts,
                "id,default,values",
                &[&["id"], &["default", "counts:location"]],
                &[FACTS, OF_ANY],
            ),
            Self::Activities => about(
                "Activities",
                "activity activities",
                Section::Activities,
                "id,like,interaction_tag",
                &[&["id"]],
                &[ACTIVITIES, OF_ANY],
            ),
            Self::Chains => About {
                parts: Some("actions"),
                ..about(
                    "Chains",
                    "chain chains",
                    Section::Chains,
                    "chain,otherwise,action,item:tag",
                    &[&["chain"], &["action"]],
                    &[CHAINS, REQUIREMENT, OF_ANY],
                )
            },
            Self::Needs => About {
                parts: Some("met_by"),
                ..about(
                    "Needs",
                    "need needs",
                    Section::Needs,
                    "need,drain_per_hour,activity,location,interaction_tag,restore_per_hour",
                    &[&["need"], &["drain_per_hour"], &["restore_per_hour"]],
                    &[NEEDS, OF_ANY],
                )
            },
            Self::Seasons => about(
                "Seasons",
                "season seasons calendar",
                Section::Calendar,
                "season,days",
                &[&["season"], &["days"]],
                &[SEASONS, OF_ANY],
            ),
            Self::Times => {
                about("Times", "times dayparts", Section::Calendar, "name,time", &[&["name"], &["time"]], &[TIMES])
            }
            Self::Settings => about(
                "Settings",
                "setting settings",
                Section::Calendar,
                "setting,value",
                &[&["setting"], &["value"]],
                &[SETTINGS],
            ),
        }
    }

    /// Whether a word of a tab's or file's name stands for it.
    pub fn is_named_in(self, name: &str) -> bool {
        let name = name.to_lowercase();
        self.about().names.split(' ').any(|own| name.split(|it: char| !it.is_alphabetic()).any(|word| word == own))
    }
}
