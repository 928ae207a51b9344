// Solves Sudoku puzzles by propagation and backtracking, where a contradiction is an exception.
import java.util.*;
import java.util.stream.IntStream;

public class Sudoku {
    static final int ROUNDS = 800;
    static final String[] PUZZLES = {
        "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4..",
        "4.....8.5.3..........7......2.....6.....8.4......1.......6.3.7.5..2.....1.4......",
        "..53.....8......2..7..1.5..4....53...1..7...6..32...8..6.5....9..4....3......97..",
    };
    static final int[][] PEERS = IntStream.range(0, 81).mapToObj(a -> IntStream.range(0, 81)
            .filter(b -> a != b && (a / 9 == b / 9 || a % 9 == b % 9 || a / 27 == b / 27 && a % 9 / 3 == b % 9 / 3))
            .toArray()).toArray(int[][]::new);
    static long guesses;

    static class Contradiction extends Exception {
        Contradiction() { super(null, null, false, false); }
    }

    static void assign(int[] grid, int cell, int bit) throws Contradiction {
        grid[cell] = bit;
        for (int peer : PEERS[cell]) {
            if ((grid[peer] & bit) == 0) continue;
            grid[peer] &= ~bit;
            if (grid[peer] == 0) throw new Contradiction();
            if (Integer.bitCount(grid[peer]) == 1) assign(grid, peer, grid[peer]);
        }
    }

    static int[] solve(int[] grid) throws Contradiction {
        int cell = -1;
        for (int i = 0; i < 81; i++) {
            int options = Integer.bitCount(grid[i]);
            if (options > 1 && (cell < 0 || options < Integer.bitCount(grid[cell]))) cell = i;
        }
        if (cell < 0) return grid;
        Contradiction last = null;
        for (int left = grid[cell]; left != 0; left &= left - 1) {
            guesses++;
            try {
                int[] copy = grid.clone();
                assign(copy, cell, Integer.lowestOneBit(left));
                return solve(copy);
            } catch (Contradiction e) {
                last = e;
            }
        }
        throw last;
    }

    public static void main(String[] args) throws Contradiction {
        Random random = new Random(12);
        List<Integer> digits = Arrays.asList(0, 1, 2, 3, 4, 5, 6, 7, 8);
        long sum = 0;
        for (int round = 0; round < ROUNDS; round++) {
            Collections.shuffle(digits, random);
            for (String puzzle : PUZZLES) {
                int[] grid = new int[81];
                Arrays.fill(grid, 511);
                for (int i = 0; i < 81; i++) {
                    if (puzzle.charAt(i) != '.') assign(grid, i, 1 << digits.get(puzzle.charAt(i) - '1'));
                }
                for (int bit : solve(grid)) sum = sum * 31 + Integer.numberOfTrailingZeros(bit);
            }
        }
        System.out.println(sum + " " + guesses);
    }
}
