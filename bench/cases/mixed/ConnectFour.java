// Plays Connect Four against itself with alpha-beta search.
public class ConnectFour {
    static final int ROUNDS = 28;
    static final int COLUMNS = 7, ROWS = 6, WIN = 100_000;
    static final int[] ORDER = {3, 2, 4, 1, 5, 0, 6};
    static final int[][] DIRECTIONS = {{1, 0}, {0, 1}, {1, 1}, {1, -1}};

    enum Player {
        RED, YELLOW;

        Player other() { return this == RED ? YELLOW : RED; }
    }

    record Choice(int column, int score) {}

    final Player[][] board = new Player[COLUMNS][ROWS];
    final int[] heights = new int[COLUMNS];
    long nodes;

    int run(int x, int y, int dx, int dy, Player player) {
        int length = 0;
        for (x += dx, y += dy; x >= 0 && x < COLUMNS && y >= 0 && y < ROWS && board[x][y] == player; x += dx, y += dy) length++;
        return length;
    }

    /** Drops a disc and returns what the lines through it are worth. */
    int drop(int x, Player player) {
        int y = heights[x]++, worth = 3 - Math.abs(x - 3);
        board[x][y] = player;
        for (int[] d : DIRECTIONS) {
            int length = 1 + run(x, y, d[0], d[1], player) + run(x, y, -d[0], -d[1], player);
            if (length >= 4) return WIN;
            worth += length * length;
        }
        return worth;
    }

    Choice search(Player player, int depth, int alpha, int beta) {
        nodes++;
        Choice best = new Choice(-1, 0);
        if (depth == 0) return best;
        for (int x : ORDER) {
            if (heights[x] == ROWS) continue;
            int score = drop(x, player);
            if (score != WIN) score -= search(player.other(), depth - 1, score - beta, score - alpha).score();
            board[x][--heights[x]] = null;
            if (best.column() < 0 || score > best.score()) best = new Choice(x, score);
            alpha = Math.max(alpha, score);
            if (alpha >= beta) break;
        }
        return best;
    }

    public static void main(String[] args) {
        long moves = 0, nodes = 0;
        for (int round = 0; round < ROUNDS; round++) {
            ConnectFour game = new ConnectFour();
            game.drop(round % COLUMNS, Player.RED);
            game.drop(round / COLUMNS % COLUMNS, Player.YELLOW);
            for (Player player = Player.RED; ; player = player.other()) {
                int column = game.search(player, 8, -2 * WIN, 2 * WIN).column();
                moves = moves * 7 + column;
                if (column < 0 || game.drop(column, player) == WIN) break;
            }
            nodes += game.nodes;
        }
        System.out.println(moves + " " + nodes);
    }
}
