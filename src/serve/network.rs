//! Recognises network file systems, which send no events for what another machine writes.

use std::path::Path;

pub fn is_on_network(directory: &Path) -> bool {
    const NETWORK: [(&str, u32); 13] = [
        ("NFS", 0x6969),
        ("Lustre", 0x0bd0_0bd0),
        ("GPFS", 0x4750_4653),
        ("BeeGFS", 0x1983_0326),
        ("PanFS", 0xaad7_aaea),
        ("WekaFS", 0x1803_1977),
        ("Ceph", 0x00c3_6400),
        ("AFS", 0x5346_414f),
        ("SMB", 0x517b),
        ("SMB2", 0xfe53_4d42),
        ("CIFS", 0xff53_4d42),
        ("9P", 0x0102_1997),
        ("FUSE, as for sshfs", 0x6573_5546),
    ];
    rustix::fs::statfs(directory).is_ok_and(|found| NETWORK.iter().any(|&(_, magic)| found.f_type as u32 == magic))
}
