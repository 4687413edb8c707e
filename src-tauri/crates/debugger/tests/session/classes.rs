use cafebabe::attributes::AttributeData;
use cafebabe::bytecode::Opcode;
use hotproof_debugger::{Debugger, DebuggerError, LiveClass, OldFrame};

use crate::jvm::RELEASES;
use crate::target::{Target, compiled, edited};

const SWAPPED: &str = "app.Swapped";

/// All that JDWP can show of a class, with constants resolved.
fn outline(bytes: &[u8]) -> Vec<String> {
    let class = cafebabe::parse_class(bytes).unwrap();
    let (version, name, flags) = (class.major_version, &class.this_class, class.access_flags);
    let mut lines = vec![format!("{version} {flags:?} {name:?} {:?} {:?}", class.super_class, class.interfaces)];
    lines.extend(
        class.fields.iter().map(|field| format!("{:?} {} {}", field.access_flags, field.name, field.descriptor)),
    );
    for method in &class.methods {
        lines.push(format!("{:?} {} {}", method.access_flags, method.name, method.descriptor));
        for attribute in &method.attributes {
            let AttributeData::Code(code) = &attribute.data else { continue };
            lines.extend(code.bytecode.as_ref().unwrap().opcodes.iter().map(|(at, opcode)| match opcode {
                Opcode::Invokedynamic(call) => format!("{at} invokedynamic {:?}", call.name_and_type),
                other => format!("{at} {other:?}"),
            }));
            let tables =
                code.attributes.iter().filter(|table| matches!(&*table.name, "LineNumberTable" | "LocalVariableTable"));
            lines.extend(tables.map(|table| format!("{:?}", table.data)));
        }
    }
    lines
}

async fn read(debugger: &Debugger, name: &str) -> Option<LiveClass> {
    debugger.read_classes(&[name.to_owned()]).await.unwrap().remove(0)
}

#[tokio::test]
async fn a_class_reads_back_as_it_was_compiled_before_and_after_a_swap() {
    let names = ["", "$Shape", "$Point", "$Colour", "$Inner"].map(|nested| format!("app.Varied{nested}"));
    for release in RELEASES {
        let (mut target, debugger) = Target::attached(release).await;
        for name in &names {
            target.order(&format!("initialize {name}")).await;
        }
        for (name, live) in names.iter().zip(debugger.read_classes(&names).await.unwrap()) {
            let live = live.unwrap();
            assert_eq!(outline(&live.class_file), outline(&compiled(name)));
            assert!(live.initialized && live.copies == 1);
        }
        for version in 2..10 {
            let class = edited(&names[0], "version-1", &format!("version-{version}"));
            debugger.redefine(std::slice::from_ref(&class)).await.unwrap();
            assert_eq!(outline(&read(&debugger, &names[0]).await.unwrap().class_file), outline(&class.1));
        }
        let large = ["java.lang.Object", "java.lang.String", "java.util.concurrent.ConcurrentHashMap", "app.Main"];
        for live in debugger.read_classes(&large.map(str::to_owned)).await.unwrap() {
            assert!(outline(&live.unwrap().class_file).len() > 20);
        }
        target.assert_ticks().await;
    }
}

#[tokio::test]
async fn a_class_that_is_loaded_but_not_prepared_is_read_and_stays_uninitialised() {
    for release in RELEASES {
        let (mut target, debugger) = Target::attached(release).await;
        debugger.redefine(&[edited(SWAPPED, "version-1", "version-2")]).await.unwrap();
        assert!(read(&debugger, SWAPPED).await.is_none());
        target.order("load app.Swapped").await;
        let live = read(&debugger, SWAPPED).await.unwrap();
        assert_eq!((outline(&live.class_file), live.initialized), (outline(&compiled(SWAPPED)), false));
        target.assert_ticks().await;
    }
}

#[tokio::test]
async fn a_swap_reaches_every_copy_prepared_or_not() {
    for release in RELEASES {
        let (mut target, debugger) = Target::attached(release).await;
        target.order("copy app.Swapped").await;
        assert_eq!(target.ask("versions").await, "[version-1]");
        target.order("copy app.Swapped").await;
        target.order("load app.Swapped").await;
        assert_eq!(read(&debugger, SWAPPED).await.unwrap().copies, 3);
        debugger.redefine(&[edited(SWAPPED, "version-1", "version-2")]).await.unwrap();
        assert_eq!(target.ask("versions").await, "[version-2, version-2, version-2]");
        target.assert_ticks().await;
    }
}

#[tokio::test]
async fn a_class_that_the_swap_itself_loads_is_swapped_too_or_reported() {
    for release in RELEASES {
        for (counter, fits) in
            [(edited("app.Counter", "counter ", "changed "), true), (edited("app.Counter", "next", "last"), false)]
        {
            let (mut target, debugger) = Target::attached(release).await;
            target.order("load app.Swapped").await;
            assert!(read(&debugger, &counter.0).await.is_none());
            let outcome = debugger.redefine(&[edited(SWAPPED, "version-1", "version-2"), counter.clone()]).await;
            assert!(
                matches!((&outcome, fits), (Ok(()), true) | (Err(DebuggerError::PartlySwapped { .. }), false)),
                "{outcome:?}"
            );
            let live = read(&debugger, &counter.0).await.unwrap();
            assert_eq!(outline(&live.class_file) == outline(&counter.1), fits);
            target.assert_ticks().await;
        }
    }
}

#[tokio::test]
async fn a_refusal_swaps_nothing_and_gives_its_reason() {
    for release in RELEASES {
        let (mut target, debugger) = Target::attached(release).await;
        target.order("initialize app.Swapped").await;
        let good = edited(SWAPPED, "version-1", "version-2");
        let cases = [
            (edited("app.Main", "KEPT", "HELD"), true, "a field"),
            (edited("app.Main", "otherLoader", "extraLoader"), true, "a method"),
            (("app.Main".to_owned(), vec![1; 40].into()), false, "malformed"),
            (("app.Main".to_owned(), good.1.clone()), false, "another class"),
            (good.clone(), false, "twice"),
        ];
        for (bad, is_structural, cause) in cases {
            let error = debugger.redefine(&[good.clone(), bad]).await.unwrap_err();
            assert!(
                matches!(error, DebuggerError::Refused { structural, .. } if structural == is_structural),
                "{error}"
            );
            assert!(error.to_string().contains(cause), "{error}");
            assert_eq!(target.ask("versions").await, "[version-1]");
        }
        target.assert_ticks().await;
    }
}

#[tokio::test]
async fn only_a_thread_that_stays_in_old_code_is_named() {
    for release in RELEASES {
        let (mut target, debugger) = Target::attached(release).await;
        target.order("pass").await;
        target.order_and_hear("linger", "lingering").await;
        let names = [SWAPPED.to_owned()];
        assert_eq!(debugger.old_frames(&names).await.unwrap(), []);

        let class = edited(SWAPPED, "version-1", "version-2");
        debugger.redefine(std::slice::from_ref(&class)).await.unwrap();
        let lingering = [OldFrame { thread: "lingering".to_owned(), class_name: SWAPPED.to_owned() }];
        // On a loaded machine the passing thread can go without a turn for a whole round of looks.
        let settled = async { while debugger.old_frames(&names).await.unwrap() != lingering {} };
        tokio::time::timeout(crate::jvm::PATIENCE, settled).await.unwrap();
        assert_eq!(debugger.old_frames(&["app.Main".to_owned()]).await.unwrap(), []);
        assert_eq!(outline(&read(&debugger, SWAPPED).await.unwrap().class_file), outline(&class.1));
        target.assert_ticks().await;
    }
}
