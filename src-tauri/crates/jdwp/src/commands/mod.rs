//! Commands, in a module for each command set and under the names of the JDWP specification.
//! A command is one line: its number, its fields in wire order, and its reply.

mod replies;

pub use replies::*;

use crate::wire::{Decode, Encode};

pub trait Command: Encode {
    const NAME: &'static str;
    const SET: u8;
    const NUMBER: u8;
    type Reply: Decode;

    /// Why this command must not reach the JVM.
    fn hazard(&self) -> Option<&'static str> {
        None
    }
}

macro_rules! command_sets {
    ($($module:ident = $set:literal {
        $($(#[$doc:meta])* $name:ident = $number:literal { $($field:ident: $type:ty),* } -> $reply:ty
            $(where $method:ident is current)?;)*
    })*) => {$(
        pub mod $module {
            use crate::commands::*;
            use crate::wire::Writer;
            #[allow(unused_imports)]
            use {crate::*, std::sync::Arc};

            $(
                $(#[$doc])*
                #[derive(Clone, Debug)]
                pub struct $name { $(pub $field: $type),* }

                impl Encode for $name {
                    fn encode(&self, _writer: &mut Writer) {
                        $(_writer.write(&self.$field);)*
                    }
                }

                impl Command for $name {
                    const NAME: &'static str = stringify!($name);
                    const SET: u8 = $set;
                    const NUMBER: u8 = $number;
                    type Reply = $reply;

                    $(fn hazard(&self) -> Option<&'static str> {
                        (self.$method == MethodId::NULL).then_some("asking about an obsolete method kills the JVM")
                    })?
                }
            )*
        }
    )*};
}

/// The `options` of an invocation that resumes only its own thread.
pub const INVOKE_SINGLE_THREADED: i32 = 1;
/// Calls the named method, and not an override of it.
pub const INVOKE_NONVIRTUAL: i32 = 2;

command_sets! {
    vm = 1 {
        Version = 1 {} -> VmVersion;
        /// Leaves out classes that are loaded but not prepared.
        ClassesBySignature = 2 { signature: String } -> Vec<ClassWithStatus>;
        /// Leaves out classes that are loaded but not prepared.
        AllClasses = 3 {} -> Vec<NamedClass>;
        /// Leaves out virtual threads.
        AllThreads = 4 {} -> Vec<ThreadId>;
        Dispose = 6 {} -> ();
        Suspend = 8 {} -> ();
        Resume = 9 {} -> ();
        CreateString = 11 { text: Utf16 } -> ObjectId;
        RedefineClasses = 18 { classes: Vec<(ClassId, Arc<[u8]>)> } -> ();
        InstanceCounts = 21 { classes: Vec<ClassId> } -> Vec<i64>;
    }
    reference_type = 2 {
        Signature = 1 { class: ClassId } -> String;
        ClassLoader = 2 { class: ClassId } -> ObjectId;
        Modifiers = 3 { class: ClassId } -> u32;
        Fields = 4 { class: ClassId } -> Vec<Member<FieldId>>;
        Methods = 5 { class: ClassId } -> Vec<Member<MethodId>>;
        GetValues = 6 { class: ClassId, fields: Vec<FieldId> } -> Vec<Value>;
        SourceFile = 7 { class: ClassId } -> String;
        Status = 9 { class: ClassId } -> ClassStatus;
        Interfaces = 10 { class: ClassId } -> Vec<ClassId>;
        ClassObject = 11 { class: ClassId } -> ObjectId;
        SignatureWithGeneric = 13 { class: ClassId } -> Signatures;
        FieldsWithGeneric = 14 { class: ClassId } -> Vec<GenericMember<FieldId>>;
        MethodsWithGeneric = 15 { class: ClassId } -> Vec<GenericMember<MethodId>>;
        /// Reachable instances of exactly this class. The JVM pauses to walk its heap.
        Instances = 16 { class: ClassId, limit: i32 } -> Vec<Value>;
        ClassFileVersion = 17 { class: ClassId } -> ClassVersion;
        ConstantPool = 18 { class: ClassId } -> Pool;
    }
    class_type = 3 {
        Superclass = 1 { class: ClassId } -> ClassId;
        SetValues = 2 { class: ClassId, values: Vec<(FieldId, Untagged)> } -> ();
        InvokeMethod = 3 {
            class: ClassId, thread: ThreadId, method: MethodId, arguments: Vec<Value>, options: i32
        } -> Invoked where method is current;
        NewInstance = 4 {
            class: ClassId, thread: ThreadId, method: MethodId, arguments: Vec<Value>, options: i32
        } -> Invoked where method is current;
    }
    array_type = 4 {
        NewInstance = 1 { class: ClassId, length: i32 } -> Value;
    }
    interface_type = 5 {
        InvokeMethod = 1 {
            class: ClassId, thread: ThreadId, method: MethodId, arguments: Vec<Value>, options: i32
        } -> Invoked where method is current;
    }
    method = 6 {
        LineTable = 1 { class: ClassId, method: MethodId } -> Lines where method is current;
        VariableTable = 2 { class: ClassId, method: MethodId } -> Variables where method is current;
        Bytecodes = 3 { class: ClassId, method: MethodId } -> Arc<[u8]> where method is current;
        VariableTableWithGeneric = 5 { class: ClassId, method: MethodId } -> GenericVariables where method is current;
    }
    object = 9 {
        ReferenceType = 1 { object: ObjectId } -> TaggedClass;
        GetValues = 2 { object: ObjectId, fields: Vec<FieldId> } -> Vec<Value>;
        SetValues = 3 { object: ObjectId, values: Vec<(FieldId, Untagged)> } -> ();
        MonitorInfo = 5 { object: ObjectId } -> Monitor;
        InvokeMethod = 6 {
            object: ObjectId, thread: ThreadId, class: ClassId, method: MethodId, arguments: Vec<Value>, options: i32
        } -> Invoked where method is current;
        DisableCollection = 7 { object: ObjectId } -> ();
        EnableCollection = 8 { object: ObjectId } -> ();
    }
    string = 10 {
        Text = 1 { string: ObjectId } -> String;
    }
    thread = 11 {
        Name = 1 { thread: ThreadId } -> String;
        Suspend = 2 { thread: ThreadId } -> ();
        Resume = 3 { thread: ThreadId } -> ();
        Status = 4 { thread: ThreadId } -> ThreadStatus;
        /// A `length` of -1 asks for all frames from `start`.
        Frames = 6 { thread: ThreadId, start: i32, length: i32 } -> Vec<Frame>;
        FrameCount = 7 { thread: ThreadId } -> u32;
        OwnedMonitors = 8 { thread: ThreadId } -> Vec<Value>;
        /// Before Java 23, also the monitor on which the thread has called `wait`.
        CurrentContendedMonitor = 9 { thread: ThreadId } -> Value;
        Stop = 10 { thread: ThreadId, throwable: ObjectId } -> ();
        Interrupt = 11 { thread: ThreadId } -> ();
        ForceEarlyReturn = 14 { thread: ThreadId, value: Value } -> ();
        /// From Java 19.
        IsVirtual = 15 { thread: ThreadId } -> bool;
    }
    array = 13 {
        Length = 1 { array: ObjectId } -> i32;
        GetValues = 2 { array: ObjectId, start: i32, length: i32 } -> ArrayRegion;
        SetValues = 3 { array: ObjectId, start: i32, values: Vec<Untagged> } -> ();
    }
    class_loader = 14 {
        /// The one list that also holds classes that are loaded but not prepared.
        VisibleClasses = 1 { loader: ObjectId } -> Vec<TaggedClass>;
    }
    event_request = 15 {
        Set = 1 { kind: EventKind, policy: SuspendPolicy, modifiers: Vec<Modifier> } -> RequestId;
        Clear = 2 { kind: EventKind, request: RequestId } -> ();
    }
    stack_frame = 16 {
        /// Each slot comes with the first letter of its signature.
        GetValues = 1 { thread: ThreadId, frame: FrameId, slots: Vec<(u32, u8)> } -> Vec<Value>;
        SetValues = 2 { thread: ThreadId, frame: FrameId, values: Vec<(u32, Value)> } -> ();
        ThisObject = 3 { thread: ThreadId, frame: FrameId } -> Value;
        /// Pops this frame and all above it.
        PopFrames = 4 { thread: ThreadId, frame: FrameId } -> ();
    }
    class_object = 17 {
        ReflectedType = 1 { object: ObjectId } -> TaggedClass;
    }
}
