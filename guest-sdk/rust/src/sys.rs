//! The host's two calls. Natively, the test harness answers them.

#[cfg(not(target_family = "wasm"))]
pub(crate) use crate::testing::host::{read, write};
#[cfg(target_family = "wasm")]
pub(crate) use wasm::{read, write};

#[cfg(target_family = "wasm")]
#[allow(unsafe_code)]
mod wasm {
    #[link(wasm_import_module = "mrhost_v1")]
    unsafe extern "C" {
        #[link_name = "read"]
        fn mrhost_read(ptr: *mut u8, cap: usize) -> usize;
        #[link_name = "write"]
        fn mrhost_write(ptr: *const u8, len: usize);
    }

    pub(crate) fn read(buffer: &mut [u8]) -> usize {
        // SAFETY: the host writes at most `cap` bytes.
        unsafe { mrhost_read(buffer.as_mut_ptr(), buffer.len()) }
    }

    pub(crate) fn write(frame: &[u8]) {
        // SAFETY: the host only reads, and only during the call.
        unsafe { mrhost_write(frame.as_ptr(), frame.len()) }
    }

    /// Without WASI there is no C runtime to export the entry point.
    #[cfg(target_os = "unknown")]
    #[unsafe(no_mangle)]
    extern "C" fn _start() {
        unsafe extern "C" {
            fn main(argc: i32, argv: *const *const u8) -> i32;
        }
        // SAFETY: rustc generates this `main` for every program, and it ignores its arguments here.
        unsafe { main(0, std::ptr::null()) };
    }
}
