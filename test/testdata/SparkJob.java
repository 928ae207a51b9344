import static org.apache.spark.sql.functions.*;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.expressions.Window;
import scala.Tuple2;

/** Shuffles, joins and Parquet files. The standard output is the same on every correct JVM. */
public class SparkJob {
    static final int ORDERS = 2_000_000, CUSTOMERS = 50_000;

    public static void main(String[] args) throws Exception {
        Path folder = Path.of("").toAbsolutePath();
        SparkSession spark = SparkSession.builder().getOrCreate();

        // Both codecs are JNI libraries.
        spark.range(0, ORDERS, 1, 4)
            .withColumn("customer", scatter(1, CUSTOMERS))
            .withColumn("amount", scatter(2, 100_000).divide(100).cast("decimal(10,2)"))
            .withColumn("day", date_add(lit("2020-01-01").cast("date"), scatter(3, 1461).cast("int")))
            .withColumn("year", year(col("day")))
            .write().partitionBy("year").option("compression", "snappy").parquet(folder + "/orders");
        spark.range(0, CUSTOMERS, 1, 2)
            .withColumn("name", substring(sha2(col("id").cast("string"), 256), 1, 12))
            .withColumn("region", concat(lit("région "), scatter(4, 7)))
            .withColumnRenamed("id", "customer")
            .write().option("compression", "zstd").parquet(folder + "/customers");
        Dataset<Row> orders = spark.read().parquet(folder + "/orders"), customers = spark.read().parquet(folder + "/customers");

        Dataset<Row> joined = orders.join(customers.hint("merge"), "customer");
        show("sort-merge join", joined.selectExpr("count(*)", "bit_xor(xxhash64(*))"));
        show("totals", joined.groupBy("region", "year").agg(sum("amount"), countDistinct("customer")).orderBy("region", "year"));
        show("best customers", orders.join(broadcast(customers), "customer")
            .groupBy("region", "name").agg(sum("amount").as("spent"))
            .withColumn("rank", row_number().over(Window.partitionBy("region").orderBy(desc("spent"), col("name"))))
            .where("rank <= 2").orderBy("region", "rank"));

        // These lambdas are serialized, and the executors fetch their class from the driver.
        System.out.println("residues: " + new JavaSparkContext(spark.sparkContext())
            .parallelize(LongStream.range(0, 100_000).boxed().toList(), 4)
            .mapToPair(n -> new Tuple2<>(n * n % 11, n)).reduceByKey(Long::sum).sortByKey().collect());

        describeProcesses(folder.resolve("processes"));
        spark.stop();
    }

    static Column scatter(int salt, int limit) {
        return pmod(xxhash64(col("id"), lit(salt)), lit(limit));
    }

    static void show(String title, Dataset<Row> rows) {
        System.out.println(title + ":");
        rows.collectAsList().forEach(System.out::println);
    }

    /** Writes a line for the driver and each executor: its peak resident KiB, and its executable. */
    static void describeProcesses(Path file) throws Exception {
        // The driver has other children: chmod, rm, and a shell that spark-class may leave unreaped.
        List<ProcessHandle> processes = new ArrayList<>(ProcessHandle.current().children()
            .filter(child -> child.info().commandLine().orElse("").contains(" -Xmx1024M ")).toList());
        processes.addFirst(ProcessHandle.current());
        List<String> lines = new ArrayList<>();
        for (ProcessHandle process : processes) {
            String status = Files.readString(Path.of("/proc/" + process.pid() + "/status"));
            lines.add(status.replaceFirst("(?s).*VmHWM:\\s*(\\d+).*", "$1 ") + process.info().command().orElseThrow());
        }
        Files.write(file, lines);
    }
}
