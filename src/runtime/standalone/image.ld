/* SPDX-License-Identifier: 0BSD
   The launcher as one flat image. The list at its start follows enum LauncherLandmark. */
SECTIONS {
  .text 0 : {
    LONG(launcher_entry)
    LONG(launcher_serve_loader)
    LONG(launcher_serve_libc)
    LONG(launcher_serve_files)
    LONG(launcher_serve_cancellable)
    LONG(launcher_look_up)
    *(.text .text.*)
    *(.rodata .rodata.*)
    . = ALIGN(8);
    HIDDEN(launcher_note = .);
  }
  .data : { *(.data .data.* .bss .bss.* .got) }
  ASSERT(SIZEOF(.data) == 0, "the launcher may have no variables")
  /DISCARD/ : { *(.dynamic .dynsym .dynstr .hash .gnu.hash .note.* .comment .eh_frame) }
}
