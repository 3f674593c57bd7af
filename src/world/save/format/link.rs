//! What only a snapshot has: the clients, and the bodies that they have.

use prost::Message;

use super::things::Point;

/// The link to the game. Without `clients`, the sequences and subscriptions here are those of the one without an id.
#[derive(Clone, Message)]
pub struct Link {
    #[prost(uint64, tag = "1")]
    pub first_sequence: u64,
    #[prost(uint64, tag = "2")]
    pub last_sequence: u64,
    #[prost(uint64, tag = "3")]
    pub events: u64,
    #[prost(uint64, tag = "4")]
    pub activities_begun: u64,
    #[prost(bool, tag = "5")]
    pub watches_everyone: bool,
    #[prost(string, repeated, tag = "6")]
    pub watched_npcs: Vec<String>,
    #[prost(string, repeated, tag = "7")]
    pub watched_locations: Vec<String>,
    #[prost(message, repeated, tag = "8")]
    pub clients: Vec<Client>,
    /// A new client's sequences start after this.
    #[prost(uint64, tag = "9")]
    pub sequence_floor: u64,
}

/// With any, the link's `last_sequence` counts the commands of all.
#[derive(Clone, Message)]
pub struct Client {
    #[prost(string, tag = "1")]
    pub id: String,
    /// The last from before the world was loaded.
    #[prost(uint64, tag = "2")]
    pub loaded_at: u64,
    #[prost(uint64, tag = "3")]
    pub last_sequence: u64,
    /// The last that a reply has led up to.
    #[prost(uint64, tag = "4")]
    pub heard: u64,
    #[prost(bool, tag = "5")]
    pub is_dropped: bool,
    #[prost(message, required, tag = "6")]
    pub watched: Audience,
    #[prost(message, required, tag = "7")]
    pub watched_at_stations: Audience,
    #[prost(message, repeated, tag = "8")]
    pub viewers: Vec<Viewer>,
}

#[derive(Clone, Message)]
pub struct Audience {
    #[prost(bool, tag = "1")]
    pub everyone: bool,
    #[prost(string, repeated, tag = "2")]
    pub npcs: Vec<String>,
    #[prost(string, repeated, tag = "3")]
    pub locations: Vec<String>,
}

#[derive(Clone, Message)]
pub struct Viewer {
    #[prost(string, tag = "1")]
    pub id: String,
    #[prost(string, optional, tag = "2")]
    pub location: Option<String>,
    #[prost(message, optional, tag = "3")]
    pub centre: Option<Point>,
    #[prost(double, tag = "4")]
    pub radius: f64,
}

#[derive(Clone, Message)]
pub struct Body {
    #[prost(message, optional, tag = "1")]
    pub order: Option<Order>,
    #[prost(bool, tag = "2")]
    pub needs_placing: bool,
    #[prost(bool, tag = "3")]
    pub is_activity_announced: bool,
    #[prost(message, optional, tag = "4")]
    pub owed_dismount: Option<Dismount>,
    /// Its company, as the game was last told.
    #[prost(string, repeated, tag = "5")]
    pub partner_ids: Vec<String>,
    #[prost(string, optional, tag = "6")]
    pub faces_id: Option<String>,
    #[prost(message, optional, tag = "7")]
    pub look_at: Option<Point>,
    #[prost(string, tag = "8")]
    pub client: String,
    /// A viewer embodied it.
    #[prost(bool, tag = "9")]
    pub is_viewed: bool,
}

#[derive(Clone, Copy, Message)]
pub struct Order {
    #[prost(uint64, tag = "1")]
    pub sequence: u64,
    #[prost(sint64, tag = "2")]
    pub sent_at: i64,
    #[prost(uint32, tag = "3")]
    pub kind: u32,
    #[prost(sint64, optional, tag = "4")]
    pub deadline: Option<i64>,
}

/// Without a body, only `point` is set.
#[derive(Clone, Message)]
pub struct Dismount {
    /// Where it then stands.
    #[prost(message, optional, tag = "1")]
    pub point: Option<Point>,
    #[prost(string, optional, tag = "2")]
    pub item_id: Option<String>,
    #[prost(uint32, tag = "3")]
    pub slot: u32,
    #[prost(message, optional, tag = "4")]
    pub seat_position: Option<Point>,
    #[prost(string, optional, tag = "5")]
    pub animation_tag: Option<String>,
    #[prost(string, repeated, tag = "6")]
    pub carried_item_ids: Vec<String>,
}
