// Aligns mutated DNA sequences by dynamic programming with affine gaps, and traces the alignments back.
import java.util.*;

public class SequenceAlign {
    static final int ROUNDS = 330;
    static final String BASES = "ACGT";

    record Scoring(int match, int mismatch, int open, int extend) {
        int of(char a, char b) { return a == b ? match : mismatch; }
    }
    record Alignment(int score, String edits) {}

    static Alignment align(String a, String b, Scoring scoring) {
        int[][] best = new int[a.length() + 1][b.length() + 1];
        int[] down = new int[b.length() + 1];
        int bestI = 0, bestJ = 0;
        for (int i = 1; i <= a.length(); i++) {
            int right = 0;
            for (int j = 1; j <= b.length(); j++) {
                right = Math.max(right + scoring.extend(), best[i][j - 1] + scoring.open());
                down[j] = Math.max(down[j] + scoring.extend(), best[i - 1][j] + scoring.open());
                int diagonal = best[i - 1][j - 1] + scoring.of(a.charAt(i - 1), b.charAt(j - 1));
                best[i][j] = Math.max(Math.max(0, diagonal), Math.max(right, down[j]));
                if (best[i][j] > best[bestI][bestJ]) {
                    bestI = i;
                    bestJ = j;
                }
            }
        }
        StringBuilder edits = new StringBuilder();
        for (int i = bestI, j = bestJ; best[i][j] > 0; ) {
            if (best[i][j] == best[i - 1][j - 1] + scoring.of(a.charAt(i - 1), b.charAt(j - 1))) {
                edits.append(a.charAt(--i) == b.charAt(--j) ? '=' : 'X');
            } else if (best[i - 1][j] > best[i][j - 1]) {
                edits.append('D');
                i--;
            } else {
                edits.append('I');
                j--;
            }
        }
        return new Alignment(best[bestI][bestJ], edits.reverse().toString());
    }

    static String mutate(String gene, Random random) {
        StringBuilder out = new StringBuilder();
        for (char base : gene.toCharArray()) {
            switch (random.nextInt(30)) {
                case 0 -> { }
                case 1 -> out.append(base).append(BASES.charAt(random.nextInt(4)));
                case 2, 3 -> out.append(BASES.charAt(random.nextInt(4)));
                default -> out.append(base);
            }
        }
        return out.toString();
    }

    public static void main(String[] args) {
        Random random = new Random(11);
        StringBuilder gene = new StringBuilder();
        for (int i = 0; i < 900; i++) gene.append(BASES.charAt(random.nextInt(4)));
        long scores = 0, edits = 0;
        for (int round = 0; round < ROUNDS; round++) {
            Alignment found = align(mutate(gene.toString(), random), mutate(gene.toString(), random), new Scoring(2, -3, -5, -1 - round % 2));
            scores += found.score();
            edits = edits * 31 + found.edits().hashCode();
        }
        System.out.println(scores + " " + edits);
    }
}
