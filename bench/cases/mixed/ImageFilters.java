// Runs a picture through blur, sharpen, median, histogram and dithering filters.
import java.util.*;
import java.util.function.UnaryOperator;

public class ImageFilters {
    static final int ROUNDS = 55;

    static final class Image {
        final int width, height;
        final byte[] pixels;

        Image(int width, int height) {
            this.width = width;
            this.height = height;
            pixels = new byte[width * height];
        }

        int get(int x, int y) { return pixels[clamp(y, height - 1) * width + clamp(x, width - 1)] & 255; }
        void set(int x, int y, int value) { pixels[y * width + x] = (byte) clamp(value, 255); }

        Image map(Shader shader) {
            Image out = new Image(width, height);
            for (int y = 0; y < height; y++) for (int x = 0; x < width; x++) out.set(x, y, shader.at(x, y));
            return out;
        }
    }

    interface Shader { int at(int x, int y); }

    static int clamp(int value, int max) { return Math.max(0, Math.min(max, value)); }

    static UnaryOperator<Image> convolve(float[][] kernel) {
        return image -> image.map((x, y) -> {
            float sum = 0;
            for (int j = 0; j < kernel.length; j++) {
                for (int i = 0; i < kernel[j].length; i++) sum += kernel[j][i] * image.get(x + i - 1, y + j - 1);
            }
            return Math.round(sum);
        });
    }

    static Image median(Image image) {
        return image.map((x, y) -> {
            int[] near = {image.get(x, y), image.get(x - 1, y), image.get(x + 1, y), image.get(x, y - 1), image.get(x, y + 1)};
            Arrays.sort(near);
            return near[2];
        });
    }

    static Image equalize(Image image) {
        int[] counts = new int[256];
        for (byte pixel : image.pixels) counts[pixel & 255]++;
        for (int i = 1; i < 256; i++) counts[i] += counts[i - 1];
        return image.map((x, y) -> counts[image.get(x, y)] * 255 / image.pixels.length);
    }

    static Image dither(Image image) {
        int[][] error = new int[image.height + 1][image.width + 2];
        return image.map((x, y) -> {
            int wanted = image.get(x, y) + error[y][x + 1] / 16, shown = wanted < 128 ? 0 : 255, e = wanted - shown;
            error[y][x + 2] += 7 * e;
            error[y + 1][x] += 3 * e;
            error[y + 1][x + 1] += 5 * e;
            error[y + 1][x + 2] += e;
            return shown;
        });
    }

    public static void main(String[] args) {
        Random random = new Random(8);
        List<UnaryOperator<Image>> filters = List.of(ImageFilters::median,
                convolve(new float[][] {{.0625f, .125f, .0625f}, {.125f, .25f, .125f}, {.0625f, .125f, .0625f}}),
                convolve(new float[][] {{0, -1, 0}, {-1, 5, -1}, {0, -1, 0}}), ImageFilters::equalize, ImageFilters::dither);
        long sum = 0;
        for (int round = 0; round < ROUNDS; round++) {
            Image image = new Image(512, 384).map((x, y) -> (x * x + y * y) / 300 % 200 + random.nextInt(40));
            for (UnaryOperator<Image> filter : filters) {
                image = filter.apply(image);
                sum = sum * 31 + Arrays.hashCode(image.pixels);
            }
        }
        System.out.println(sum);
    }
}
