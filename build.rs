//! Turns `proto/` into Rust with protox, so that no `protoc` is needed, and names the build.

use std::path::PathBuf;

type Failure = Box<dyn std::error::Error>;

fn main() -> Result<(), Failure> {
    // Cargo would not notice a new file in a folder that is embedded.
    for folder in ["proto", "migrations", "console/page"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    name_the_build()?;
    #[cfg(feature = "host")]
    write_messages(&PathBuf::from(std::env::var("OUT_DIR")?))?;
    Ok(())
}

#[cfg(feature = "host")]
fn write_messages(out: &std::path::Path) -> Result<(), Failure> {
    let mut protos =
        std::fs::read_dir("proto/townclock/v1")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    protos.sort();
    let mut compiler = protox::Compiler::new(["proto"])?;
    compiler.include_source_info(true).include_imports(true).open_files(protos)?;

    // Sorted maps make equal replies equal byte for byte.
    let mut config = prost_build::Config::new();
    config.enable_type_names().btree_map(["."]);
    // A reply holds up to 50,000 commands, each of which would be as large as the largest kind.
    for kind in ["place", "begin_activity", "perform", "activity_changed", "reached_station"] {
        config.boxed(format!(".townclock.v1.WorldCommand.kind.{kind}"));
    }
    config.compile_fds(with_an_encoded_batch(compiler.file_descriptor_set()))?;
    #[cfg(feature = "service")]
    write_services(out, &compiler)?;
    // A host has no reflection, and so no use for the comments.
    std::fs::write(out.join("bare_descriptors.bin"), compiler.include_source_info(false).encode_file_descriptor_set())?;
    Ok(())
}

#[cfg(feature = "service")]
fn write_services(out: &std::path::Path, compiler: &protox::Compiler) -> Result<(), Failure> {
    let descriptors = compiler.encode_file_descriptor_set();
    std::fs::write(out.join("descriptors.bin"), &descriptors)?;
    pbjson_build::Builder::new().register_descriptors(&descriptors)?.btree_map(["."]).build(&[".townclock"])?;
    std::fs::create_dir_all(out.join("stubs"))?;
    let stubs = tonic_prost_build::configure().build_client(false).extern_path(".townclock.v1", "crate::wire");
    Ok(stubs.out_dir(out.join("stubs")).compile_fds(with_an_encoded_batch(compiler.file_descriptor_set()))?)
}

/// Caches are good only for the code that wrote them, so they carry a hash of it.
fn name_the_build() -> std::io::Result<()> {
    use std::hash::{DefaultHasher, Hash, Hasher};

    let mut paths = ["src", "contracts", "Cargo.lock"].map(PathBuf::from).to_vec();
    paths.retain(|path| path.exists());
    paths.iter().for_each(|path| println!("cargo::rerun-if-changed={}", path.display()));
    let mut hash = DefaultHasher::new();
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(path.read_dir()?.flatten().map(|entry| entry.path()));
            paths.sort();
        } else {
            (std::fs::read(&path)?, path).hash(&mut hash);
        }
    }
    println!("cargo::rustc-env=TOWNCLOCK_BUILD={:016x}", hash.finish());
    Ok(())
}

/// A list of messages and a list of their bytes are the same on the wire. With the latter as the handler's own reply
/// type, each core encodes the answers that it made.
#[cfg(feature = "host")]
fn with_an_encoded_batch(mut set: prost_types::FileDescriptorSet) -> prost_types::FileDescriptorSet {
    for file in &mut set.file {
        let batch = file.message_type.iter().find(|message| message.name() == "BatchResolveActivityResponse");
        let Some(mut encoded) = batch.cloned() else { continue };
        encoded.name = Some("EncodedBatch".to_owned());
        encoded.field[0].type_name = None;
        encoded.field[0].set_type(prost_types::field_descriptor_proto::Type::Bytes);
        file.message_type.push(encoded);
        // prost would look for the new message's comment.
        file.source_code_info = None;
        let methods = file.service.iter_mut().flat_map(|service| &mut service.method);
        for method in methods.filter(|method| method.name() == "BatchResolveActivity") {
            method.output_type = Some(".townclock.v1.EncodedBatch".to_owned());
        }
    }
    set
}
