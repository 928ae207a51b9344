/** A sweep leaves holes. Together they have room for a large array, but none of them has. */
public class Fragments {
    static byte[] allocateLarge() {
        System.out.println("allocating 20 MiB");
        return new byte[20 << 20];
    }

    public static void main(String[] args) {
        byte[][] blocks = new byte[200][];
        for (int i = 0; i < blocks.length; i++) {
            blocks[i] = new byte[240 << 10];
        }
        System.gc();
        for (int i = 0; i < blocks.length; i += 2) {
            blocks[i] = null;
        }
        System.out.println("dropped every other block");
        System.gc();
        System.out.println("got " + (allocateLarge().length >> 20) + " MiB beside " + blocks.length / 2 + " blocks");
    }
}
