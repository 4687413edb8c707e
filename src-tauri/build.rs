use std::{fs, io, path::Path};

const UNBUILT_UI: &str = "<p>This program was built without its UI. Build it with <code>npm run build</code>.</p>\n";

fn main() -> io::Result<()> {
    // Cargo alone can check and test the workspace of a fresh clone, where Vite has not run yet.
    let page = Path::new("../ui/dist/index.html");
    if !page.exists() {
        fs::create_dir_all("../ui/dist")?;
        fs::write(page, UNBUILT_UI)?;
    }
    tauri_build::build();
    Ok(())
}
