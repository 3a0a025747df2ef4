// Calls compiled code with chosen registers and stack, and records what compiled code passes.
// V(n) is the widest vector register and MOVE its move. The offsets are those of `struct state`.
#define VECTORS 64
#define X87 576
#define STACK 640
#define STACK_SIZE 4096

.macro registers op, base
    \op %rdi, 0, \base
    \op %rsi, 8, \base
    \op %rdx, 16, \base
    \op %rcx, 24, \base
    \op %r8, 32, \base
    \op %r9, 40, \base
    \op %rax, 48, \base
.irp n, 0, 1, 2, 3, 4, 5, 6, 7
    \op\()_vector V\n, VECTORS+64*\n, \base
.endr
.endm
.macro save register, at, base
    movq \register, \base+\at(%rip)
.endm
.macro load register, at, base
    movq \base+\at(%rip), \register
.endm
.macro save_vector register, at, base
    MOVE %\register, \base+\at(%rip)
.endm
.macro load_vector register, at, base
    MOVE \base+\at(%rip), %\register
.endm

    .text
// void enter(void (*function)(void)): calls it with `going_in`, and fills `coming_out`.
// The stack is a static one, which x32 code can address.
    .globl enter
enter:
    pushq %rbp
    movq %rsp, outer_stack(%rip)
    movq %rdi, %r11
    leaq arguments(%rip), %rsp
    movq %rsp, %rdi
    leaq going_in+STACK(%rip), %rsi
    movl $STACK_SIZE, %ecx
    rep movsb
    registers load, going_in
    call *%r11
    registers save, coming_out
.irp n, 0, 1
    fsts coming_out+X87+32*\n+24(%rip)
    fstl coming_out+X87+32*\n+16(%rip)
    fstpt coming_out+X87+32*\n(%rip)
.endr
    fninit
    movq outer_stack(%rip), %rsp
    popq %rbp
    ret

// Stands in for a function of any type, and fills `spied`.
    .globl spy
spy:
    registers save, spied
    leaq 8(%rsp), %rsi
    leaq spied+STACK(%rip), %rdi
    movl $STACK_SIZE, %ecx
    rep movsb
    movq spied(%rip), %rax
    ret

    .bss
    .balign 4096
    .zero 1 << 20
arguments:
    .zero 2 * STACK_SIZE
outer_stack:
    .zero 8
    .section .note.GNU-stack, "", @progbits
