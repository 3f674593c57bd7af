"""The C# of each message and RPC."""

import html
import re
from collections.abc import Iterator

from protos import Api, Enum, Field, Message

# These would be ambiguous beside System.Action, UnityEngine.Input and UnityEngine.Cursor.
RENAMED = {"Action": "NpcAction", "Input": "WorldInput", "Cursor": "CommandCursor"}
SCALARS = {
    "bool": "bool",
    "bytes": "byte[]",
    "double": "double",
    "float": "float",
    "int32": "int",
    "int64": "long",
    "sint32": "int",
    "string": "string",
    "uint32": "uint",
    "uint64": "ulong",
}


def pascal(name: str) -> str:
    return name.title().replace("_", "")


def summary(comment: str, indent: int) -> Iterator[str]:
    if comment:
        yield " " * indent + f"/// <summary>{html.escape(comment, quote=False)}</summary>"


def type_of(field: Field) -> str:
    return SCALARS.get(field.kind) or RENAMED.get(field.type_name, field.type_name)


def declaration(field: Field) -> str:
    kind, name = type_of(field), pascal(field.name)
    if field.is_map or field.is_list:
        whole = f"Dictionary<string, {kind}>" if field.is_map else f"List<{kind}>"
        return f"public {whole} {name} {{ get; }} = new {whole}();"
    if field.is_in_a_oneof:
        return f"public {kind}{'' if field.kind in ('message', 'string') else '?'} {name} {{ get; set; }}"
    default = {"string": ' = "";', "bytes": " = System.Array.Empty<byte>();"}.get(field.kind, "")
    return f"public {kind} {name} {{ get; set; }}{default}"


def write_one(field: Field, number: int, value: str) -> str:
    if field.kind == "enum":
        return f"writer.WriteInt32({number}, (int){value});"
    return f"writer.Write{pascal(field.kind)}({number}, {value});"


def write(field: Field) -> str:
    name = pascal(field.name)
    if field.is_map:
        entry = f"writer.WriteString(1, it.Key); {write_one(field, 2, 'it.Value')}"
        return f"foreach (var it in {name}) {{ var start = writer.Begin({field.number}); {entry} writer.End(start); }}"
    if field.is_list:
        return f"foreach (var it in {name}) {write_one(field, field.number, 'it')}"
    if field.kind == "message" or field.is_in_a_oneof:
        value = name if field.kind in ("message", "string") else f"{name}.Value"
        return f"if ({name} != null) {write_one(field, field.number, value)}"
    is_set = f"{name}?.Length > 0" if field.kind in ("string", "bytes") else f"{name} != default"
    return f"if ({is_set}) {write_one(field, field.number, name)}"


def read_one(field: Field) -> str:
    if field.kind == "message":
        return f"reader.ReadMessage(new {type_of(field)}())"
    return f"({type_of(field)})reader.ReadInt32()" if field.kind == "enum" else f"reader.Read{pascal(field.kind)}()"


def read(field: Field) -> str:
    name = pascal(field.name)
    if field.is_map:
        return f"reader.ReadEntry({name});"
    if field.is_list and field.kind in ("message", "string"):
        return f"{name}.Add({read_one(field)});"
    if field.is_list:
        return f"for (var end = reader.EndOfNumbers(); reader.IsBefore(end);) {name}.Add({read_one(field)});"
    return f"{name} = {read_one(field)};"


def message_class(message: Message) -> Iterator[str]:
    yield from summary(message.comment, 4)
    yield f"    public sealed class {RENAMED.get(message.name, message.name)} : ProtoMessage"
    yield "    {"
    for field in message.fields:
        yield from summary(field.comment, 8)
        yield f"        {declaration(field)}"
    yield ""
    yield "        internal override void Write(ProtoWriter writer)"
    yield "        {"
    yield from (f"            {write(field)}" for field in message.fields)
    yield "        }"
    yield ""
    yield "        internal override void Read(int field, ProtoReader reader)"
    yield "        {"
    yield "            switch (field)"
    yield "            {"
    yield from (f"                case {field.number}: {read(field)} break;" for field in message.fields)
    yield "                default: reader.Skip(); break;"
    yield "            }"
    yield "        }"
    yield "    }"


def enum_type(enum: Enum) -> Iterator[str]:
    prefix = re.sub(r"(?<!^)(?=[A-Z])", "_", enum.name).upper() + "_"
    yield from summary(enum.comment, 4)
    yield f"    public enum {enum.name}"
    yield "    {"
    for name, number, comment in enum.values:
        yield from summary(comment or "Not set.", 8)
        yield f"        {pascal(name.removeprefix(prefix))} = {number},"
    yield "    }"


def calls(api: Api) -> Iterator[str]:
    yield from summary("Each RPC, typed.", 4)
    yield "    public static class TownclockCalls"
    yield "    {"
    for rpc in api.rpcs:
        yield from summary(rpc.comment, 8)
        parameters = f"this ITownclock host, {rpc.request} request, CancellationToken cancel = default"
        yield f"        public static Task<{rpc.response}> {rpc.name}Async({parameters}) =>"
        path = f"townclock.v1.{rpc.service}/{rpc.name}"
        yield f'            ProtoMessage.CallAsync(host, "{path}", request, new {rpc.response}(), cancel);'
    yield "    }"


def source(api: Api) -> str:
    types = [calls(api), *map(message_class, api.messages), *map(enum_type, api.enums)]
    usings = "".join(f"using System.{it};\n" for it in ("Collections.Generic", "Threading", "Threading.Tasks"))
    body = "\n\n".join("\n".join(lines) for lines in types)
    heading = "// <auto-generated>From proto/, by bindings/tools/generate.py.</auto-generated>"
    return f"{heading}\n{usings}\nnamespace Townclock\n{{\n{body}\n}}\n"
