//! Constants and annotations as exact text.

use std::cell::Cell;

use ristretto_classfile::{
    ClassFile, Constant, ConstantPool,
    attributes::{Annotation, AnnotationElement, Attribute, BootstrapMethod},
};

use super::ClassError;

/// How deep dynamic constants may nest. Only a damaged class comes near it.
const MAX_DEPTH: usize = 64;
/// Each use of a constant is spelt out, so a small file could stand for any amount of text.
const MAX_TEXT_MIB: usize = 128;
/// What a use costs besides its text.
const COST_OF_USE: usize = 128;

pub(super) struct Constants<'a> {
    pool: &'a ConstantPool<'a>,
    bootstraps: &'a [BootstrapMethod],
    spent: Cell<usize>,
}

/// A constant refers only to those of a lower rank, so none leads back to itself.
fn rank(constant: &Constant) -> u8 {
    use Constant::*;
    match constant {
        Utf8(_) | Integer(_) | Long(_) | Float(_) | Double(_) => 0,
        String(_) | Class(_) | Module(_) | Package(_) | MethodType(_) | NameAndType { .. } => 1,
        FieldRef { .. } | MethodRef { .. } | InterfaceMethodRef { .. } | Dynamic { .. } | InvokeDynamic { .. } => 2,
        MethodHandle { .. } => 3,
    }
}

impl<'a> Constants<'a> {
    pub fn of(class: &'a ClassFile<'a>) -> Self {
        let bootstraps = class.attributes.iter().find_map(|attribute| match attribute {
            Attribute::BootstrapMethods { methods, .. } => Some(methods.as_slice()),
            _ => None,
        });
        Self { pool: &class.constant_pool, bootstraps: bootstraps.unwrap_or_default(), spent: Cell::new(0) }
    }

    pub fn get(&self, index: u16) -> Result<&Constant<'a>, ClassError> {
        Ok(self.pool.try_get(index)?)
    }

    pub fn class_name(&self, index: u16) -> Result<String, ClassError> {
        self.paid_for(self.pool.try_get_class(index)?.to_str_lossy().replace('/', "."))
    }

    pub fn text(&self, index: u16) -> Result<String, ClassError> {
        self.paid_for(self.text_below(u8::MAX, index)?)
    }

    fn paid_for(&self, text: String) -> Result<String, ClassError> {
        self.spent.set(self.spent.get() + text.capacity() + COST_OF_USE);
        if self.spent.get() > MAX_TEXT_MIB << 20 {
            return Err(ClassError(format!("spelt out, its constants take more than {MAX_TEXT_MIB} MiB")));
        }
        Ok(text)
    }

    fn text_below(&self, outer_rank: u8, index: u16) -> Result<String, ClassError> {
        let constant = self.get(index)?;
        if rank(constant) >= outer_rank {
            return Err(ClassError(format!("its constant {index} is of the wrong kind")));
        }
        let text = |index: &u16| self.text_below(rank(constant), *index);
        Ok(match constant {
            // A lossy conversion would make all lone surrogates equal.
            Constant::Utf8(value) => {
                let lossy = value.to_str_lossy();
                if lossy.contains('\u{fffd}') {
                    format!("\u{fffd}{:02x?}", value.as_bytes())
                } else {
                    lossy.into_owned()
                }
            }
            Constant::Integer(value) => format!("int {value}"),
            Constant::Long(value) => format!("long {value}"),
            Constant::Float(value) => format!("float {:x}", value.to_bits()),
            Constant::Double(value) => format!("double {:x}", value.to_bits()),
            Constant::String(value) => format!("{:?}", text(value)?),
            Constant::Class(name) | Constant::Module(name) | Constant::Package(name) => text(name)?,
            Constant::MethodType(descriptor) => text(descriptor)?,
            Constant::FieldRef { class_index, name_and_type_index }
            | Constant::MethodRef { class_index, name_and_type_index }
            | Constant::InterfaceMethodRef { class_index, name_and_type_index } => {
                format!("{}.{}", text(class_index)?, text(name_and_type_index)?)
            }
            Constant::NameAndType { name_index, descriptor_index } => {
                format!("{}:{}", text(name_index)?, text(descriptor_index)?)
            }
            Constant::MethodHandle { reference_kind, reference_index } => {
                format!("{reference_kind:?} {}", text(reference_index)?)
            }
            Constant::Dynamic { name_and_type_index, .. } | Constant::InvokeDynamic { name_and_type_index, .. } => {
                text(name_and_type_index)?
            }
        })
    }

    /// The bootstrap method and arguments behind a dynamic call or constant, those of nested constants too.
    pub fn bootstrap(&self, index: u16) -> Result<Vec<String>, ClassError> {
        let mut parts = Vec::new();
        self.collect_bootstrap(index, 0, &mut parts)?;
        Ok(parts)
    }

    fn collect_bootstrap(&self, index: u16, depth: usize, parts: &mut Vec<String>) -> Result<(), ClassError> {
        let (Constant::Dynamic { bootstrap_method_attr_index: entry, .. }
        | Constant::InvokeDynamic { bootstrap_method_attr_index: entry, .. }) = self.get(index)?
        else {
            return Ok(());
        };
        if depth > MAX_DEPTH {
            return Err(ClassError("its constants refer to each other in a circle".into()));
        }
        let method = self.bootstraps.get(usize::from(*entry));
        let method = method.ok_or_else(|| ClassError(format!("it has no bootstrap method {entry}")))?;
        for part in std::iter::once(&method.bootstrap_method_ref).chain(&method.arguments) {
            parts.push(self.text(*part)?);
            self.collect_bootstrap(*part, depth + 1, parts)?;
        }
        Ok(())
    }

    /// All that reflection can see of the annotations among `attributes`.
    pub fn annotations(&self, attributes: &[Attribute]) -> Result<String, ClassError> {
        let mut parts = Vec::new();
        for attribute in attributes {
            match attribute {
                Attribute::RuntimeVisibleAnnotations { annotations, .. } => {
                    for annotation in annotations {
                        parts.push(self.annotation(annotation)?);
                    }
                }
                Attribute::RuntimeVisibleParameterAnnotations { parameter_annotations, .. } => {
                    for (position, parameter) in parameter_annotations.iter().enumerate() {
                        for annotation in &parameter.annotations {
                            parts.push(format!("parameter {position} {}", self.annotation(annotation)?));
                        }
                    }
                }
                Attribute::RuntimeVisibleTypeAnnotations { type_annotations, .. } => {
                    for used in type_annotations {
                        let annotation = Annotation { type_index: used.type_index, elements: used.elements.clone() };
                        parts.push(format!(
                            "{:?}{:?} {}",
                            used.target_type,
                            used.type_path,
                            self.annotation(&annotation)?
                        ));
                    }
                }
                Attribute::AnnotationDefault { element, .. } => {
                    parts.push(format!("default {}", self.element(element)?))
                }
                _ => {}
            }
        }
        parts.sort();
        Ok(parts.join("\n"))
    }

    fn annotation(&self, annotation: &Annotation) -> Result<String, ClassError> {
        let mut pairs = Vec::new();
        for pair in &annotation.elements {
            pairs.push(format!("{}={}", self.text(pair.name_index)?, self.element(&pair.value)?));
        }
        pairs.sort();
        Ok(format!("@{}({})", self.text(annotation.type_index)?, pairs.join(",")))
    }

    fn element(&self, element: &AnnotationElement) -> Result<String, ClassError> {
        use AnnotationElement::*;
        Ok(match element {
            Byte { const_value_index: index }
            | Char { const_value_index: index }
            | Double { const_value_index: index }
            | Float { const_value_index: index }
            | Int { const_value_index: index }
            | Long { const_value_index: index }
            | Short { const_value_index: index }
            | Boolean { const_value_index: index }
            | String { const_value_index: index }
            | Class { class_info_index: index } => format!("{:?}", self.text(*index)?),
            Enum { type_name_index, const_name_index } => {
                format!("{}.{}", self.text(*type_name_index)?, self.text(*const_name_index)?)
            }
            Annotation { annotation } => self.annotation(annotation)?,
            Array { values } => {
                let values = values.iter().map(|value| self.element(value)).collect::<Result<Vec<_>, _>>()?;
                format!("[{}]", values.join(","))
            }
        })
    }
}
