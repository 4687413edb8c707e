//! Values, objects, marks and evaluation.

use super::ThreadRef;

crate::scalar::number_id!(
    /// An object of one JVM, printed as `Object#N` or `Array#N`.
    ObjectRef
);

inputs! {
    FieldsInput {
        /// From Object#N or Array#N.
        object_id: ObjectRef,
        /// The first element, entry or character to show.
        offset: Option<u32>,
        /// Most rows to show. Default 50, at most 500.
        limit: Option<u32>,
        /// Show a collection's own fields.
        raw: Option<bool>,
    }

    ToStringInput {
        /// From Object#N or Array#N.
        object_id: ObjectRef,
        /// Default: the thread of the current stop.
        thread_id: Option<ThreadRef>,
    }

    InstancesInput {
        /// Binary name of the class. Instances of loaded subclasses count too.
        class_name: String,
        /// Most to show. Default 20, at most 200.
        limit: Option<u32>,
    }

    EvaluateInput {
        /// Java expression, or a { ...; return x; } block.
        expression: String,
        /// Default: the thread of the current stop.
        thread_id: Option<ThreadRef>,
        /// Default 0, the top.
        frame_index: Option<u32>,
    }

    AssertInput {
        /// Java expression or block.
        expression: String,
        /// The value as it prints; a string without its quotes.
        expected: String,
        /// Default: the thread of the current stop.
        thread_id: Option<ThreadRef>,
        /// Default 0, the top.
        frame_index: Option<u32>,
    }

    SetLocalInput {
        /// Default: the thread of the current stop.
        thread_id: Option<ThreadRef>,
        /// Default 0, the top.
        frame_index: Option<u32>,
        /// The local's name.
        var_name: String,
        /// A Java expression. For a String, plain text works too.
        value: String,
    }

    SetFieldInput {
        /// From Object#N.
        object_id: ObjectRef,
        /// The field's name.
        field_name: String,
        /// A Java expression. For a String, plain text works too.
        value: String,
    }

    MarkInput {
        /// A Java identifier, without the $.
        label: String,
        /// From Object#N or Array#N.
        object_id: ObjectRef,
        /// Keep it from being collected. Default true.
        pin: Option<bool>,
    }

    MarkChoice {
        /// The mark's name.
        label: String,
    }

    RenameMarkInput {
        /// Its present name.
        old_label: String,
        /// Its new name.
        new_label: String,
    }
}

outputs! {
    Variable {
        name: String,
        /// As Java would write it. Numbers are text too, so that a long keeps every digit.
        value: String,
        object_id: Option<ObjectRef>,
    }

    Fields {
        /// The object itself, as it prints.
        object: String,
        entries: Vec<Variable>,
        /// Null when only walking to the end would tell.
        total: Option<u32>,
        next_offset: Option<u32>,
    }

    Instances {
        class_name: String,
        instances: Vec<Variable>,
        /// Whether there are more than these.
        more: bool,
    }

    Evaluated {
        expression: String,
        /// Null while it is still running.
        value: Option<String>,
        object_id: Option<ObjectRef>,
        /// It passed 20 s; this says what the thread is doing. The result goes to the event history.
        still_running: Option<String>,
        note: Option<String>,
    }

    Asserted {
        result: Evaluated,
        expected: String,
        matches: bool,
    }

    Assigned {
        name: String,
        old_value: String,
        result: Evaluated,
    }

    Mark {
        label: String,
        object_id: ObjectRef,
        class_name: String,
        pinned: bool,
        collected: bool,
    }
}
