//! The shop, compared with what Maven makes of it.

use std::{fs, path::Path, process::Command};

use hotproof_project::{Build, CompileSettings, RunKind};

use crate::fixture::{Fixture, assert_same, classes_in, compiled_again, files, holds, jdk, run, settings};

#[tokio::test]
async fn the_shop_compiles_to_mavens_bytes_for_launch_and_against_its_boot_jar() {
    let shop = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../sandbox/shop");
    let fixture = Fixture::with(&[]);
    for file in files(&shop.join("src")).into_iter().chain([shop.join("pom.xml")]) {
        fixture.write(file.strip_prefix(&shop).unwrap().to_str().unwrap(), fs::read(&file).unwrap());
    }
    assert_eq!(fixture.project().run_configurations().unwrap()[0].kind, RunKind::SpringBoot);
    let plan = fixture.plan("ShopApplication").await.unwrap_or_else(|error| panic!("{error}"));
    assert!(!fixture.root.join("target").exists());
    assert!(plan.class_path[0].join("application.properties").is_file());

    let home = plan.java.ancestors().nth(2).unwrap();
    let mut maven = Command::new(if cfg!(windows) { "mvn.cmd" } else { "mvn" });
    maven.current_dir(&fixture.root).env("JAVA_HOME", home).args(["--batch-mode", "--quiet", "package"]);
    run(maven.args(["dependency:build-classpath", "-DincludeScope=runtime", "-Dmdep.outputFile=target/jars"]));
    let expected = classes_in(&fixture.root.join("target/classes"));
    assert!(classes_in(&plan.class_path[0]) == expected, "the launched classes differ from Maven's");
    let jars = fs::read_to_string(fixture.root.join("target/jars")).unwrap();
    assert_eq!(plan.class_path[1..], Vec::from_iter(std::env::split_paths(&jars)));

    let boot_jar = fixture.root.join("target/shop.jar");
    let listing = run(Command::new(jdk(17).join("bin/jar")).arg("tf").arg(&boot_jar));
    let nested = ["BOOT-INF/classes"].into_iter().chain(listing.lines().filter(|entry| entry.ends_with(".jar")));
    let class_path = nested.map(|entry| format!("{}!/{entry}", boot_jar.display())).collect();
    let settings = CompileSettings { java_home: home.into(), class_path, parameters: true, ..settings(&[]) };
    let mut build = Build::new(settings, &fixture.work);
    let before = fixture.refresh(&mut build).await;
    assert_same(&before, &expected, "against the Boot jar");

    let (source, class) =
        ("src/main/java/dev/hotproof/shop/pricing/PricingService.java", "dev.hotproof.shop.pricing.PricingService");
    fixture.replace(source, "subtotal.add(discount)", "subtotal.subtract(discount)");
    let fixed = fixture.refresh(&mut build).await;
    assert_eq!(compiled_again(&before, &fixed), [class]);
    assert!(holds(&fixed, class, "subtract"));
    fixture.replace(source, "subtotal.subtract(discount)", "subtotal.add(discount)");
    assert_same(&*fixture.refresh(&mut build).await, &expected, "with the edit undone");
}
