"""The TypeScript type of each message as JSON, and the table of RPCs."""

from collections.abc import Iterator

from protos import Api, Field, Message

HEADING = """// Generated from proto/ by bindings/tools/generate.py.
//
// A field that is 0, false or empty is left out. `Long` is a 64-bit number, such as a time: text in a reply,
// and text or a number in a request. Bytes are base64.
"""
SCALARS = {"bool": "boolean", "bytes": "string", "string": "string", "int64": "Long", "uint64": "Long"}


def comment(text: str, indent: int = 0) -> Iterator[str]:
    if text:
        yield " " * indent + f"/** {text} */"


def type_of(field: Field) -> str:
    one = {"message": f"{field.type_name}<Long>", "enum": field.type_name, **SCALARS}.get(field.kind, "number")
    return f"Record<string, {one}>" if field.is_map else f"{one}[]" if field.is_list else one


def interface(message: Message) -> Iterator[str]:
    yield from comment(message.comment)
    yield f"export interface {message.name}<Long = string> {{"
    for field in message.fields:
        yield from comment(field.comment, 2)
        yield f"  {field.json_name}?: {type_of(field)};"
    yield "}"


def rpcs(api: Api) -> Iterator[str]:
    yield from comment("Each RPC's request and response.")
    yield "export interface Rpcs {"
    for rpc in api.rpcs:
        yield from comment(rpc.comment, 2)
        yield f'  "{rpc.service}/{rpc.name}": [{rpc.request}<string | number>, {rpc.response}];'
    yield "}"


def source(api: Api) -> str:
    types = ["\n".join(lines) for lines in (rpcs(api), *map(interface, api.messages))]
    for enum in api.enums:
        values = "".join(f'\n  | "{name}"' for name, _, _ in enum.values)
        types.append("\n".join([*comment(enum.comment), f"export type {enum.name} ={values};"]))
    return HEADING + "\n" + "\n\n".join(types) + "\n"
