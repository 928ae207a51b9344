// Assembles and runs programs for a stack machine whose interpreter is one switch.
import java.util.*;

public class StackMachine {
    static final int ROUNDS = 280;

    enum Op { PUSH, LOAD, STORE, ADD, SUB, MUL, DIV, MOD, LESS, DUP, SWAP, JUMP, JZ, CALL, RET, HALT }
    record Instruction(Op op, int operand) {}

    static final String COLLATZ = "STORE 0;outer:;LOAD 0;JZ done;LOAD 0;STORE 1;inner:;LOAD 1;PUSH 1;SUB;JZ next;"
            + "LOAD 2;PUSH 1;ADD;STORE 2;LOAD 1;PUSH 2;MOD;JZ even;LOAD 1;PUSH 3;MUL;PUSH 1;ADD;STORE 1;JUMP inner;"
            + "even:;LOAD 1;PUSH 2;DIV;STORE 1;JUMP inner;next:;LOAD 0;PUSH 1;SUB;STORE 0;JUMP outer;done:;LOAD 2;HALT";
    static final String FIBONACCI = "CALL fib;HALT;fib:;DUP;PUSH 2;LESS;JZ more;RET;"
            + "more:;DUP;PUSH 1;SUB;CALL fib;SWAP;PUSH 2;SUB;CALL fib;ADD;RET";

    private final long[] stack = new long[256];
    private int top;

    static Instruction[] assemble(String source) {
        Map<String, Integer> labels = new HashMap<>();
        List<String[]> lines = new ArrayList<>();
        for (String line : source.split(";")) {
            if (line.endsWith(":")) labels.put(line.replace(":", ""), lines.size());
            else lines.add(line.split(" "));
        }
        return lines.stream().map(w -> new Instruction(Op.valueOf(w[0]),
                w.length == 1 ? 0 : labels.computeIfAbsent(w[1], Integer::valueOf))).toArray(Instruction[]::new);
    }

    void push(long value) { stack[top++] = value; }
    long pop() { return stack[--top]; }

    long run(Instruction[] code, long argument) {
        long[] variables = new long[8];
        Deque<Integer> returns = new ArrayDeque<>();
        push(argument);
        for (int pc = 0; ; ) {
            Instruction next = code[pc++];
            switch (next.op()) {
                case PUSH -> push(next.operand());
                case LOAD -> push(variables[next.operand()]);
                case STORE -> variables[next.operand()] = pop();
                case ADD -> push(pop() + pop());
                case SUB -> push(-pop() + pop());
                case MUL -> push(pop() * pop());
                case DIV -> { long b = pop(); push(pop() / b); }
                case MOD -> { long b = pop(); push(pop() % b); }
                case LESS -> push(pop() > pop() ? 1 : 0);
                case DUP -> push(stack[top - 1]);
                case SWAP -> { long b = pop(), a = pop(); push(b); push(a); }
                case JUMP -> pc = next.operand();
                case JZ -> { if (pop() == 0) pc = next.operand(); }
                case CALL -> { returns.push(pc); pc = next.operand(); }
                case RET -> pc = returns.pop();
                case HALT -> { return pop(); }
            }
        }
    }

    public static void main(String[] args) {
        Instruction[] collatz = assemble(COLLATZ), fibonacci = assemble(FIBONACCI);
        StackMachine machine = new StackMachine();
        long steps = 0, rabbits = 0;
        for (int round = 0; round < ROUNDS; round++) {
            steps += machine.run(collatz, 1000 + round);
            rabbits += machine.run(fibonacci, 20 + round % 4);
        }
        System.out.println(steps + " " + rabbits);
    }
}
