use super::filter::{Filter, Usage};
use super::variables::secrets_in;
use super::{MASK, redact_call};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use throwline_core::literal::Literal;

fn filter_of(variables: &[(&str, &str)]) -> Filter {
    let mut filter = Filter::default();
    for (name, value) in variables {
        filter.add(secrets_in(name, value));
    }
    filter
}

/// Put together here, so that no secret scanner takes this file for a leak.
fn issued_token() -> String {
    format!("ghp_{}", "madeUp0123".repeat(3))
}

#[test]
fn no_spelling_of_a_random_value_survives_whatever_its_variable_is_called() {
    let mut random = fastrand::Rng::with_seed(17);
    for _ in 0..200 {
        let rest: String = (0..random.usize(16..40)).map(|_| random.alphanumeric()).collect();
        let secret = format!("{}{}{rest}", random.alphabetic(), random.digit(10));
        let (name, value) = match random.usize(..5) {
            0 => ("ACME_TOKEN", secret.clone()),
            1 => ("ACME_STAGE", secret.clone()),
            2 => ("DATABASE_URL", format!("postgres://app:{secret}@db.example.org:5432/shop")),
            3 => ("HOOK", format!("https://hooks.example.org/services/{secret}")),
            _ => ("MAVEN_OPTS", format!("-Xmx2g -Dacme.id={secret}")),
        };
        let filter = filter_of(&[(name, &value)]);
        let mut mutated = secret.clone();
        mutated.replace_range(4..5, "#");
        for spelling in [
            secret.clone(),
            secret.to_uppercase(),
            mutated,
            secret[..12].to_owned(),
            secret[5..].to_owned(),
            secret.bytes().map(|byte| format!("{byte:02X}")).collect(),
            STANDARD.encode(format!("{}:{secret}", "u".repeat(random.usize(..3)))),
            format!("{:?}", secret.as_bytes()),
            format!("{:?}", secret.chars().collect::<Vec<_>>()),
        ] {
            let text = format!("\u{e9} got <{spelling}> instead");
            let redacted = filter.redact(&text, Usage::Text);
            let middle = &spelling[spelling.len() / 2 - 3..spelling.len() / 2 + 3];
            assert!(redacted.contains(MASK) && !redacted.contains(middle), "{name}={value}: {redacted}");
            assert!(redacted.starts_with("\u{e9} got <") && redacted.ends_with("> instead"), "{redacted}");
            assert_eq!(filter.redact(&redacted, Usage::Text), redacted);
        }
    }
}

#[test]
fn a_password_with_odd_characters_is_found_escaped_and_decoded() {
    let filter = filter_of(&[("DB_PASSWORD", "a\"b\\c \u{e4}!"), ("URL", "redis://:x%40y%21zz@host")]);
    for text in ["a\"b\\c \u{e4}!", "a\\\"b\\\\c \u{e4}!", "a\\\"b\\\\c \\u00e4!", "a%22b%5Cc%20%C3%A4%21", "x@y!zz"] {
        assert_eq!(filter.redact(text, Usage::Text), MASK, "{text}");
    }
}

#[test]
fn an_ordinary_environment_leaves_ordinary_text_alone() {
    let folder = std::env::temp_dir().join("jdk17u2/bin").display().to_string();
    let variables = [
        ("PATH", folder.as_str()),
        ("PWD", &folder),
        ("JAVA_HOME", &folder),
        ("LANG", "en_US.UTF-8"),
        ("TERM", "xterm-256color"),
        ("USER", "builder"),
        ("CI", "true"),
        ("USE_PASSWORD", "false"),
        ("TIMEOUT", "120000"),
        ("GITHUB_SHA", "9fceb02d0ae598e95dc970b74767f19372d61af8"),
        ("MAVEN_OPTS", "-Xmx2048m -XX:+HeapDumpOnOutOfMemoryError"),
    ];
    let filter = filter_of(&variables);
    for (_, value) in variables {
        assert_eq!(filter.redact(value, Usage::Value), value);
    }
}

#[test]
fn test_data_and_code_about_passwords_are_no_secrets() {
    let filter = filter_of(&[("API_TOKEN", "madeUp0000000000000000000000ab"), ("DB_PASSWORD", "mypassword77")]);
    for text in [
        "d41d8cd98f00b204e9800998ecf8427e 00000000000000000000000000000000 SGVsbG8gV29ybGQ=",
        "String password = \"\"; String secret = base64Encoder.encode(key);",
        "password: must not be null",
        "Basic authentication_required, task_scheduler_of_the_application, sk_a_rather_long_identifier",
        "http://user:pass@host",
    ] {
        assert_eq!(filter.redact(text, Usage::Shared), text);
    }
}

#[test]
fn credentials_are_known_by_their_form() {
    let key = format!("-----BEGIN RSA {0}-----\nMIIB\nAAAA==\n-----END RSA {0}-----", "PRIVATE KEY");
    for (before, secret, after) in [
        ("token ", issued_token().as_str(), "."),
        ("", &format!("AKIA{}", "X".repeat(16)), ""),
        ("key: ", &key, " is bad"),
        ("jdbc:x://me:", "madeUp55x", "@host"),
        ("a=1&api_key=", "madeUp55x", "&b=2"),
        ("{\"clientSecret\": \"", "madeUp55x", "\"}"),
        ("Authorization: Basic ", "bWFkZTp1cDU1eA==", ""),
    ] {
        let text = format!("{before}{secret}{after}");
        assert_eq!(Filter::default().redact(&text, Usage::Text), format!("{before}{MASK}{after}"));
    }
}

#[test]
fn a_word_or_a_short_piece_counts_only_in_a_recorded_value() {
    let filter = filter_of(&[("TENANT", "northwind"), ("ACME_PIN", "4821"), ("ACME_SESSION", "madeUpSession3310")]);
    for (value, redacted) in [
        ("shop of Northwind", "shop of ${secret}"),
        ("4821", MASK),
        ("on3310", MASK),
        ("sid=madeUp", "sid=${secret}"),
        ("password=abc", "password=${secret}"),
        ("northwinds 148210", "northwinds 148210"),
    ] {
        assert_eq!(filter.redact(value, Usage::Value), redacted);
        assert_eq!(filter.redact(value, Usage::Text), value);
    }
}

#[test]
fn what_the_java_sources_have_is_no_leak_unless_it_is_a_real_credential_or_leaves_the_project() {
    let (project, token, url) = (tempfile::tempdir().unwrap(), issued_token(), "db://me:example123@host");
    std::fs::write(project.path().join("Base64Test.java"), format!("postgres madeUpPw42 {url} {token}")).unwrap();
    std::fs::write(project.path().join(".env"), "SESSION=madeUpSession3310").unwrap();
    let mut filter = filter_of(&[
        ("ONLY", "Base64Test"),
        ("DB_PASSWORD", "postgres"),
        ("ADMIN_PASSWORD", "madeUpPw42"),
        ("SESSION", "madeUpSession3310"),
    ]);
    assert_eq!(filter.redact("Base64Test postgres", Usage::Text), "${secret} ${secret}");

    filter.public.add_project(project.path());

    for text in ["Base64Test", "postgres", url] {
        assert_eq!(filter.redact(text, Usage::Seed), text);
    }
    for text in ["madeUpPw42", "madeUpSession3310", &token] {
        assert_eq!(filter.redact(text, Usage::Seed), MASK);
    }
    assert_eq!(filter.redact(url, Usage::Shared), "db://me:${secret}@host");
}

#[test]
fn a_recorded_call_is_blanked_for_a_secret_in_a_text_in_chars_or_in_bytes() {
    let call = |literal: Literal| {
        let mut call = "a.B#c(java.lang.Object) r0 ".to_owned();
        literal.write_token(&mut call);
        call
    };
    let text = format!("my {}", issued_token());
    let (shared, bytes) = (text.as_str().into(), text.as_bytes().into());
    for literal in [Literal::Text(text.as_str().into()), Literal::Chars(shared), Literal::Bytes(bytes)] {
        assert_eq!(redact_call(call(literal)), "a.B#c(java.lang.Object) ?");
    }
    let harmless = call(Literal::Text("a b".into()));
    assert_eq!(redact_call(harmless.clone()), harmless);
}

#[test]
fn a_credential_in_a_projects_env_file_counts_and_a_folder_of_that_name_is_passed_over() {
    let project = tempfile::tempdir().unwrap();
    std::fs::write(project.path().join(".env.local"), "# Mail\nexport MAIL_PASSWORD='plum-crumble'\nREGION=nordic\n")
        .unwrap();
    std::fs::create_dir(project.path().join(".env")).unwrap();

    super::add_project(project.path());

    assert_eq!(super::redact("plum-crumble in nordic"), format!("{} in nordic", super::MASK));
}
