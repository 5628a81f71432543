//! The command lines of the processes above this one.

use std::iter;
use std::os::unix::process::parent_id;

/// The words of each, from the parent upwards, as far as the system tells.
pub fn ancestors() -> impl Iterator<Item = Vec<String>> {
    let ids = iter::successors(Some(parent_id()), |&id| system::parent_of(id));
    ids.map_while(|id| {
        let words = system::command_line(id)?;
        Some(String::from_utf8_lossy(&words).split_terminator('\0').map(String::from).collect())
    })
}

#[cfg(not(target_os = "macos"))]
mod system {
    use std::fs;

    /// Each word ends in a NUL.
    pub fn command_line(id: u32) -> Option<Vec<u8>> {
        fs::read(format!("/proc/{id}/cmdline")).ok()
    }

    pub fn parent_of(id: u32) -> Option<u32> {
        let status = fs::read_to_string(format!("/proc/{id}/status")).ok()?;
        status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().parse().ok()
    }
}

/// `ps` joins the words, so that a message could pass for an option. The `sysinfo` crate loads
/// system frameworks, which would slow every start of every driver.
#[cfg(target_os = "macos")]
mod system {
    use std::{mem, ptr};

    /// Each word ends in a NUL.
    pub fn command_line(id: u32) -> Option<Vec<u8>> {
        let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, id.cast_signed()];
        // SAFETY: it only reads a limit.
        let mut size = usize::try_from(unsafe { libc::sysconf(libc::_SC_ARG_MAX) }).ok()?;
        let mut area = vec![0_u8; size];
        // SAFETY: the kernel writes at most `size` bytes, which `area` holds.
        let status = unsafe {
            libc::sysctl(
                name.as_mut_ptr(),
                3,
                area.as_mut_ptr().cast(),
                &mut size,
                ptr::null_mut(),
                0,
            )
        };
        // The number of words, the program's path, padding, the words, and the environment.
        let (count, rest) = area.get(..size).filter(|_| status == 0)?.split_first_chunk()?;
        let texts = rest.split_inclusive(|&byte| byte == 0).skip(1);
        let words =
            texts.skip_while(|text| *text == b"\0").take(u32::from_ne_bytes(*count) as usize);
        Some(words.flatten().copied().collect())
    }

    pub fn parent_of(id: u32) -> Option<u32> {
        // SAFETY: the struct is plain numbers, for which zero is valid.
        let mut info: libc::proc_bsdinfo = unsafe { mem::zeroed() };
        let size = size_of_val(&info) as libc::c_int;
        // SAFETY: the kernel writes at most `size` bytes, which `info` holds.
        let written = unsafe {
            libc::proc_pidinfo(
                id.cast_signed(),
                libc::PROC_PIDTBSDINFO,
                0,
                (&raw mut info).cast(),
                size,
            )
        };
        (written == size).then_some(info.pbi_ppid)
    }
}
