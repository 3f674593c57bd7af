//! The messages as the release knew them. Whatever was added later is not in here, and so is not compared.

use std::sync::LazyLock;

use prost_reflect::{DescriptorPool, MethodDescriptor};
use serde_json::Value;

static RELEASED: LazyLock<DescriptorPool> =
    LazyLock::new(|| DescriptorPool::decode(&include_bytes!("../../../proto/released.binpb")[..]).unwrap());

pub fn rpcs() -> impl Iterator<Item = MethodDescriptor> {
    RELEASED.services().flat_map(|service| service.methods().collect::<Vec<_>>())
}

pub fn rpc(name: &str) -> MethodDescriptor {
    rpcs().find(|rpc| rpc.name() == name).unwrap()
}

/// The JSON names of the members of a message's oneof.
pub fn kinds_of(message: &str) -> Vec<String> {
    let message = RELEASED.get_message_by_name(&format!("townclock.v1.{message}")).unwrap();
    message.fields().filter(|field| field.containing_oneof().is_some()).map(|it| it.json_name().to_owned()).collect()
}

/// The values of an enum, but for the unspecified one.
pub fn values_of(name: &str) -> Vec<String> {
    let values = RELEASED.get_enum_by_name(&format!("townclock.v1.{name}")).unwrap();
    values.values().filter(|value| value.number() != 0).map(|value| value.name().to_owned()).collect()
}

/// Proto3 JSON leaves out an empty list.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Proto3 JSON leaves out an empty text.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
