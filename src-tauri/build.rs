use std::{env, fs, io, path::Path};

const UNBUILT_UI: &str = "<p>This program was built without its UI. Build it with <code>npm run build</code>.</p>\n";

/// Appends the sample shop's files at `inner` as the elements of a slice of names and contents.
fn list_sample(inner: &str, list: &mut String) -> io::Result<()> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../sandbox/shop").join(inner);
    if path.is_file() {
        list.push_str(&format!("({inner:?}, include_bytes!({path:?})),\n"));
        return Ok(());
    }
    fs::read_dir(path)?.try_for_each(|entry| list_sample(&format!("{inner}/{}", entry?.file_name().display()), list))
}

fn main() -> io::Result<()> {
    // Cargo alone can check and test the workspace of a fresh clone, where Vite has not run yet.
    let page = Path::new("../ui/dist/index.html");
    if !page.exists() {
        fs::create_dir_all("../ui/dist")?;
        fs::write(page, UNBUILT_UI)?;
    }
    let mut list = String::new();
    for part in ["README.md", "pom.xml", "src"] {
        println!("cargo::rerun-if-changed=../sandbox/shop/{part}");
        list_sample(part, &mut list)?;
    }
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("sample.rs"), format!("&[{list}]"))?;
    tauri_build::build();
    Ok(())
}
