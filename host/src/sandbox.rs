//! The second wall, behind the guard in the JVM: the kernel denies writes outside a candidate's folders, and the
//! network. On Linux, Landlock does this for files and TCP, and a seccomp filter refuses the other kinds of socket.

use std::io;
use std::path::PathBuf;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Support {
    Full,
    /// Landlock has rules for TCP from Linux 6.7.
    FilesOnly,
    None,
}

pub struct Confinement {
    pub writable: Vec<PathBuf>,
    /// The one TCP port that may be connected to.
    pub port: u16,
}

impl Support {
    /// What a user must know if the sandbox is not whole.
    pub fn gap(self) -> Option<&'static str> {
        match self {
            Self::Full => None,
            Self::FilesOnly => Some(
                "this kernel's Landlock cannot deny TCP connections, so only the guard in the JVM keeps candidates \
                 from the network. Linux 6.7 or later adds that second wall",
            ),
            Self::None => Some(
                "this system has no Landlock, so only the guard in the JVM keeps candidates from your files and the \
                 network. Linux 6.7 or later with Landlock adds a second wall",
            ),
        }
    }
}

pub fn support() -> Support {
    static FOUND: std::sync::LazyLock<Support> = std::sync::LazyLock::new(system::support);
    *FOUND
}

/// Runs `spawn` on a confined thread, whose children inherit its limits.
pub fn confined<T: Send>(confinement: &Confinement, spawn: impl FnOnce() -> io::Result<T> + Send) -> io::Result<T> {
    if support() == Support::None {
        return spawn();
    }
    let work = || system::confine_thread(confinement).map_err(io::Error::other).and_then(|()| spawn());
    std::thread::scope(|scope| scope.spawn(work).join()).unwrap_or_else(|_| Err(io::Error::other("a thread failed")))
}

type Failure = Box<dyn std::error::Error + Send + Sync>;

#[cfg(target_os = "linux")]
mod system {
    use super::{Confinement, Failure, Support};
    use landlock::{
        ABI, Access, AccessFs, AccessNet, CompatLevel, Compatible, NetPort, Ruleset, RulesetAttr, RulesetCreatedAttr,
        Scope, path_beneath_rules,
    };
    use seccompiler::{
        BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
    };

    const RULES: ABI = ABI::V6;

    pub fn support() -> Support {
        let strict = || Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        if strict().handle_access(AccessNet::ConnectTcp).and_then(Ruleset::create).is_ok() {
            Support::Full
        } else if strict().handle_access(AccessFs::WriteFile).and_then(Ruleset::create).is_ok() {
            Support::FilesOnly
        } else {
            Support::None
        }
    }

    pub fn confine_thread(confinement: &Confinement) -> Result<(), Failure> {
        let writes = AccessFs::from_write(RULES);
        Ruleset::default()
            .handle_access(writes)?
            .handle_access(AccessNet::from_all(RULES))?
            .scope(Scope::from_all(RULES))?
            .create()?
            .add_rules(path_beneath_rules(&confinement.writable, writes))?
            .add_rules(path_beneath_rules(["/dev/null"], writes))?
            .add_rule(NetPort::new(confinement.port, AccessNet::ConnectTcp))?
            .restrict_self()?;
        Ok(seccompiler::apply_filter(&socket_filter()?)?)
    }

    /// Refuses every socket but those of plain TCP, which Landlock governs, and netlink, which lists interfaces.
    fn socket_filter() -> Result<BpfProgram, Failure> {
        const KIND_BITS: u64 = 0xf;
        let test = |position: u8, operator: SeccompCmpOp, value: i32| {
            SeccompCondition::new(position, SeccompCmpArgLen::Dword, operator, value as u64)
        };
        let other_family = [libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK].map(|own| test(0, SeccompCmpOp::Ne, own));
        let mut sockets = vec![SeccompRule::new(other_family.into_iter().collect::<Result<_, _>>()?)?];
        let not_netlink = || test(0, SeccompCmpOp::Ne, libc::AF_NETLINK);
        for kind in (0..=KIND_BITS as i32).filter(|kind| *kind != libc::SOCK_STREAM) {
            sockets.push(SeccompRule::new(vec![not_netlink()?, test(1, SeccompCmpOp::MaskedEq(KIND_BITS), kind)?])?);
        }
        let other_protocol =
            [not_netlink(), test(2, SeccompCmpOp::Ne, 0), test(2, SeccompCmpOp::Ne, libc::IPPROTO_TCP)];
        sockets.push(SeccompRule::new(other_protocol.into_iter().collect::<Result<_, _>>()?)?);
        // io_uring makes sockets without that call.
        let refused = [(libc::SYS_socket, sockets), (libc::SYS_io_uring_setup, Vec::new())];
        let denial = SeccompAction::Errno(libc::EACCES as u32);
        let architecture = std::env::consts::ARCH.try_into()?;
        Ok(SeccompFilter::new(refused.into(), SeccompAction::Allow, denial, architecture)?.try_into()?)
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use super::{Confinement, Failure, Support};

    pub fn support() -> Support {
        Support::None
    }

    pub fn confine_thread(_: &Confinement) -> Result<(), Failure> {
        Err("only Linux has Landlock".into())
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;
    use std::net::{TcpListener, UdpSocket};
    use std::process::Command;

    #[test]
    fn the_kernel_denies_a_confined_child_all_but_its_folder_and_its_port() {
        if support() != Support::Full {
            assert!(std::env::var_os("CI").is_none(), "the sandbox cannot be tested: {:?}", support().gap());
            return;
        }
        let (own, other) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let [channel, tcp] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
        let confinement = Confinement { writable: vec![own.path().into()], port: channel.local_addr().unwrap().port() };
        let can_write = |path: String| {
            let write = || Command::new("bash").args(["-c", "echo x > \"$0\"", &path]).output();
            assert!(write().unwrap().status.success(), "{path}");
            confined(&confinement, write).unwrap().status.success()
        };

        assert!(can_write(format!("{}/file", own.path().display())));
        assert!(can_write(format!("/dev/tcp/127.0.0.1/{}", confinement.port)));
        assert!(!can_write(format!("{}/file", other.path().display())));
        assert!(!can_write(format!("/dev/tcp/127.0.0.1/{}", tcp.local_addr().unwrap().port())));
        assert!(!can_write(format!("/dev/udp/127.0.0.1/{}", udp.local_addr().unwrap().port())));
    }
}
