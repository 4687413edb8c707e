//! Checks a class file's lengths and nesting before the parser sees it. The parser trusts both: it recurses without a
//! limit, and reserves room for each count that it reads.

use super::ClassError;
use crate::{bytecode, types::MAX_DIMENSIONS};

/// How deep annotations may nest. Only a damaged class comes near it.
const MAX_NESTING: usize = 32;

pub(super) fn check(bytes: &[u8]) -> Result<(), ClassError> {
    let mut file = Walk { rest: bytes, texts: &[] };
    let walked = file.pool().and_then(|texts| Walk { rest: file.rest, texts: &texts }.class());
    walked.ok_or_else(|| ClassError("it is cut short, a length in it is wrong, or it nests too deeply".into()))
}

struct Walk<'a> {
    rest: &'a [u8],
    /// The pool by index. What is no text is empty.
    texts: &'a [&'a [u8]],
}

impl<'a> Walk<'a> {
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..length)
    }

    fn skip(&mut self, length: usize) -> Option<&mut Self> {
        self.take(length).map(|_| self)
    }

    fn number(&mut self, width: usize) -> Option<usize> {
        Some(self.take(width)?.iter().fold(0, |number, byte| number << 8 | usize::from(*byte)))
    }

    /// Items of `size` bytes, after a count of `width` bytes.
    fn table(&mut self, width: usize, size: usize) -> Option<&'a [u8]> {
        let count = self.number(width)?;
        self.take(count * size)
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<()> {
        (0..self.number(2)?).try_for_each(|_| item(self).map(drop))
    }

    fn text(&mut self) -> Option<&'a [u8]> {
        self.texts.get(self.number(2)?).copied()
    }

    fn pool(&mut self) -> Option<Vec<&'a [u8]>> {
        let (count, mut texts) = (self.skip(8)?.number(2)?, vec![&[][..]]);
        while texts.len() < count {
            let (size, slots) = match self.number(1)? {
                1 => {
                    texts.push(self.table(2, 1)?);
                    continue;
                }
                7 | 8 | 16 | 19 | 20 => (2, 1),
                15 => (3, 1),
                3 | 4 | 9..=12 | 17 | 18 => (4, 1),
                5 | 6 => (8, 2),
                _ => return None,
            };
            self.take(size)?;
            texts.resize(texts.len() + slots, &[]);
        }
        Some(texts)
    }

    fn class(&mut self) -> Option<()> {
        self.skip(6)?.table(2, 2)?;
        let member = |it: &mut Self| {
            let dimensions = it.skip(4)?.text()?.iter().take_while(|byte| **byte == b'[').count();
            it.attributes(true).filter(|()| dimensions <= MAX_DIMENSIONS)
        };
        self.list(member)?;
        self.list(member)?;
        self.attributes(true)
    }

    fn attributes(&mut self, may_nest: bool) -> Option<()> {
        self.list(|it| {
            let name = it.text()?;
            let mut content = Walk { rest: it.table(4, 1)?, texts: it.texts };
            content.attribute(name, may_nest).filter(|()| content.rest.is_empty())
        })
    }

    fn attribute(&mut self, name: &[u8], may_nest: bool) -> Option<()> {
        let annotations = |it: &mut Self| it.list(|it| it.annotation(0));
        match name {
            b"Code" | b"Record" if !may_nest => None,
            b"Code" => {
                bytecode::has_sound_far_jumps(self.skip(4)?.table(4, 1)?).then_some(())?;
                self.table(2, 8)?;
                self.attributes(false)
            }
            b"Record" => self.list(|it| it.skip(4)?.attributes(false)),
            b"RuntimeVisibleAnnotations" | b"RuntimeInvisibleAnnotations" => annotations(self),
            b"RuntimeVisibleParameterAnnotations" | b"RuntimeInvisibleParameterAnnotations" => {
                (0..self.number(1)?).try_for_each(|_| annotations(self))
            }
            b"RuntimeVisibleTypeAnnotations" | b"RuntimeInvisibleTypeAnnotations" => self.list(Self::type_annotation),
            b"AnnotationDefault" => self.element(0),
            b"StackMapTable" => self.list(Self::frame),
            b"BootstrapMethods" => self.list(|it| it.skip(2)?.table(2, 2)),
            b"Module" => self.module(),
            _ => match name {
                b"Exceptions" | b"NestMembers" | b"PermittedSubclasses" | b"ModulePackages" => self.table(2, 2),
                b"LineNumberTable" => self.table(2, 4),
                b"InnerClasses" => self.table(2, 8),
                b"LocalVariableTable" | b"LocalVariableTypeTable" => self.table(2, 10),
                b"MethodParameters" => self.table(1, 4),
                b"NestHost" | b"ModuleMainClass" => self.take(2),
                // The parser holds all others to their length.
                _ => self.take(self.rest.len()),
            }
            .map(drop),
        }
    }

    fn annotation(&mut self, depth: usize) -> Option<()> {
        self.skip(2)?.list(|it| it.skip(2)?.element(depth))
    }

    fn element(&mut self, depth: usize) -> Option<()> {
        match self.take(1)? {
            _ if depth > MAX_NESTING => None,
            b"@" => self.annotation(depth + 1),
            b"[" => self.list(|it| it.element(depth + 1)),
            b"e" => self.take(4).map(drop),
            _ => self.take(2).map(drop),
        }
    }

    fn type_annotation(&mut self) -> Option<()> {
        match self.number(1)? {
            0x13..=0x15 => self.take(0),
            0x00 | 0x01 | 0x16 => self.take(1),
            0x10..=0x12 | 0x17 | 0x42..=0x46 => self.take(2),
            0x47..=0x4b => self.take(3),
            0x40 | 0x41 => self.table(2, 6),
            _ => None,
        }?;
        self.table(1, 2)?;
        self.annotation(0)
    }

    fn frame(&mut self) -> Option<()> {
        let slot = |it: &mut Self| if it.number(1)? < 7 { Some(()) } else { it.take(2).map(drop) };
        let (offset, slots) = match self.number(1)? {
            0..=63 => (0, 0),
            64..=127 => (0, 1),
            247 => (2, 1),
            kind @ 248..=254 => (2, kind.saturating_sub(251)),
            255 => return self.skip(2)?.list(slot).and_then(|()| self.list(slot)),
            _ => return None,
        };
        self.take(offset)?;
        (0..slots).try_for_each(|_| slot(self))
    }

    fn module(&mut self) -> Option<()> {
        let package = |it: &mut Self| it.skip(4)?.table(2, 2);
        self.skip(6)?.table(2, 6)?;
        self.list(package)?;
        self.list(package)?;
        self.table(2, 2)?;
        self.list(|it| it.skip(2)?.table(2, 2))
    }
}
