//! Before Java 20, a class file that the JVM rebuilds has lost the names of its parameters, which frameworks bind by.

use ristretto_classfile::{ClassFile, Method, attributes::Attribute};

use super::{ClassError, constants::Constants, parse::read_file};

fn is_names(attribute: &Attribute) -> bool {
    matches!(attribute, Attribute::MethodParameters { .. })
}

fn signature(file: &ClassFile<'static>, method: &Method) -> Result<String, ClassError> {
    let constants = Constants::of(file);
    Ok(constants.text(method.name_index)? + &constants.text(method.descriptor_index)?)
}

/// `bytes`, in which each method that does not name its parameters has the names that it has in `donor`.
pub fn with_parameter_names(bytes: &[u8], donor: &[u8]) -> Result<Vec<u8>, ClassError> {
    let (mut file, donor) = (read_file(bytes)?, read_file(donor)?);
    let signatures = file.methods.iter().map(|method| signature(&file, method)).collect::<Result<Vec<_>, _>>()?;
    let mut is_changed = false;
    for named in &donor.methods {
        let Some(Attribute::MethodParameters { parameters, .. }) = named.attributes.iter().find(|it| is_names(it))
        else {
            continue;
        };
        let wanted = signature(&donor, named)?;
        let index = signatures.iter().position(|it| *it == wanted);
        let Some(index) = index.filter(|index| !file.methods[*index].attributes.iter().any(is_names)) else { continue };
        let mut parameters = parameters.clone();
        for parameter in parameters.iter_mut().filter(|parameter| parameter.name_index != 0) {
            parameter.name_index = file.constant_pool.add_utf8(Constants::of(&donor).text(parameter.name_index)?)?;
        }
        let name_index = file.constant_pool.add_utf8("MethodParameters")?;
        file.methods[index].attributes.push(Attribute::MethodParameters { name_index, parameters });
        is_changed = true;
    }
    if !is_changed {
        return Ok(bytes.to_vec());
    }
    let mut written = Vec::new();
    file.to_bytes(&mut written)?;
    // Reading gave it a version that the parser accepts.
    written[4..8].copy_from_slice(&bytes[4..8]);
    Ok(written)
}
