//! Fingerprints of the parts of a class file, which stay the same when another part is edited.

use cafebabe::attributes::{AttributeData, AttributeInfo, BootstrapMethodEntry, CodeData};
use cafebabe::bytecode::Opcode;
use cafebabe::constant_pool::{BootstrapArgument, NameAndType};
use cafebabe::{ClassFile, FieldAccessFlags, MethodAccessFlags, MethodInfo};
use std::collections::BTreeMap;
use throwline_host::content::Fingerprint;

pub struct Outline {
    /// Its binary name.
    pub name: String,
    /// What other files compile against; `None` for a local or anonymous class.
    pub api: Option<String>,
    /// All but its methods' code.
    pub shape: String,
    pub bodies: Vec<Body>,
    /// The constants that javac copies into the classes that use them, by name.
    pub shared_constants: BTreeMap<String, String>,
}

pub struct Body {
    pub name: String,
    /// Its class, name and descriptor.
    pub key: String,
    /// Without line numbers.
    pub code: String,
    /// The line that begins at each offset, in the order of the code.
    pub lines: Vec<(u16, u32)>,
    pub sets_static_field: bool,
    /// The keys of the methods that it calls or refers to.
    pub callees: Vec<String>,
}

impl Outline {
    /// `None` if the file is damaged or too new.
    pub fn of(class_file: &[u8]) -> Option<Self> {
        let class = cafebabe::parse_class(class_file).ok()?;
        let bootstraps = class.attributes.iter().find_map(|attribute| match &attribute.data {
            AttributeData::BootstrapMethods(entries) => Some(entries.as_slice()),
            _ => None,
        });
        let body = |method: &MethodInfo| {
            method.attributes.iter().find_map(|attribute| match &attribute.data {
                AttributeData::Code(code) => Some(body(&class, method, code, bootstraps.unwrap_or_default())),
                _ => None,
            })
        };
        let is_local = class.attributes.iter().any(|attribute| attribute.name == "EnclosingMethod");
        let is_visible = !is_local && !class.access_flags.contains(cafebabe::ClassAccessFlags::SYNTHETIC);
        Some(Self {
            name: class.this_class.replace('/', "."),
            api: if is_visible { Some(declarations(&class, false)) } else { None },
            shape: declarations(&class, true),
            bodies: class.methods.iter().filter_map(body).collect(),
            shared_constants: shared_constants(&class),
        })
    }
}

fn shared_constants(class: &ClassFile) -> BTreeMap<String, String> {
    let mut constants = BTreeMap::new();
    for field in class.fields.iter().filter(|field| !field.access_flags.contains(FieldAccessFlags::PRIVATE)) {
        for attribute in &field.attributes {
            if let AttributeData::ConstantValue(value) = &attribute.data {
                constants.insert(field.name.to_string(), format!("{value:?}"));
            }
        }
    }
    constants
}

fn declarations(class: &ClassFile, with_private: bool) -> String {
    let mut print = Fingerprint::default();
    let add_attributes = |print: &mut Fingerprint, attributes: &[AttributeInfo]| {
        for attribute in attributes {
            match &attribute.data {
                // These follow from the code.
                AttributeData::Code(_) | AttributeData::BootstrapMethods(_) | AttributeData::NestMembers(_) => {}
                AttributeData::InnerClasses(entries) => {
                    print.add(entries.iter().find(|entry| *entry.inner_class_info == *class.this_class));
                }
                other => _ = print.add(other),
            }
        }
    };
    print.add((class.access_flags, &class.this_class, &class.super_class, &class.interfaces));
    add_attributes(&mut print, &class.attributes);
    let hidden = FieldAccessFlags::PRIVATE | FieldAccessFlags::SYNTHETIC;
    for field in class.fields.iter().filter(|field| with_private || !field.access_flags.intersects(hidden)) {
        add_attributes(print.add((field.access_flags, &field.name, &field.descriptor)), &field.attributes);
    }
    let hidden = MethodAccessFlags::PRIVATE | MethodAccessFlags::SYNTHETIC;
    for method in class.methods.iter().filter(|method| with_private || !method.access_flags.intersects(hidden)) {
        add_attributes(print.add((method.access_flags, &method.name, &method.descriptor)), &method.attributes);
    }
    print.finish()
}

fn body(class: &ClassFile, method: &MethodInfo, code: &CodeData, bootstraps: &[BootstrapMethodEntry]) -> Body {
    let key = |class: &str, member: &NameAndType| format!("{class}.{}{}", member.name, member.descriptor);
    let (mut print, mut callees, mut sets_static_field) = (Fingerprint::default(), Vec::new(), false);
    for (_, opcode) in code.bytecode.iter().flat_map(|bytecode| &bytecode.opcodes) {
        match opcode {
            Opcode::Invokedynamic(call) => {
                let bootstrap = bootstraps.get(usize::from(call.attr_index));
                print.add((&call.name_and_type, bootstrap));
                for argument in bootstrap.iter().flat_map(|bootstrap| &bootstrap.arguments) {
                    if let BootstrapArgument::MethodHandle(handle) = argument {
                        callees.push(key(&handle.class_name, &handle.member_ref));
                    }
                }
                continue;
            }
            Opcode::Invokeinterface(callee, _)
            | Opcode::Invokespecial(callee)
            | Opcode::Invokestatic(callee)
            | Opcode::Invokevirtual(callee) => callees.push(key(&callee.class_name, &callee.name_and_type)),
            Opcode::Putstatic(_) => sets_static_field = true,
            _ => {}
        }
        print.add(opcode);
    }
    let tables = code.attributes.iter().filter_map(|attribute| match &attribute.data {
        AttributeData::LineNumberTable(table) => Some(table),
        _ => None,
    });
    let mut lines: Vec<(u16, u32)> = tables.flatten().map(|entry| (entry.start_pc, entry.line_number.into())).collect();
    lines.sort_by_key(|(offset, _)| *offset);
    Body {
        name: method.name.to_string(),
        key: format!("{}.{}{}", &*class.this_class, method.name, method.descriptor),
        code: print.add(&code.exception_table).finish(),
        lines,
        sets_static_field,
        callees,
    }
}
