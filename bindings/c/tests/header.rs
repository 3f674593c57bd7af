//! The committed header is the one that the source gives.

#[test]
fn the_header_is_up_to_date() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let (path, mut wanted) = (folder.join("include/townclock.h"), Vec::new());
    let builder = cbindgen::Builder::new().with_config(cbindgen::Config::from_root_or_default(folder));
    builder.with_src(folder.join("src/lib.rs")).generate().unwrap().write(&mut wanted);
    let wanted = String::from_utf8(wanted).unwrap().replace("// # Safety\n", "");
    if std::env::var_os("UPDATE_BINDINGS").is_some() {
        std::fs::write(&path, &wanted).unwrap();
    }
    let header = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(header == wanted, "write it again with `UPDATE_BINDINGS=1 cargo test -p townclock-c`");
}
