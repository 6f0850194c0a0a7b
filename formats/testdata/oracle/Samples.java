import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.ByteWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.MD5Hash;
import org.apache.hadoop.io.MapWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.SequenceFile.Metadata;
import org.apache.hadoop.io.ShortWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.VIntWritable;
import org.apache.hadoop.io.VLongWritable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.mapreduce.lib.output.TextOutputFormat;

/** Writes the small files that are kept in testdata/hadoop. */
final class Samples {
  private Samples() {}

  static void write(Configuration conf, Path folder) throws IOException {
    for (List<? extends Writable> values : writables()) {
      writeClass(conf, new Path(folder, "writables"), values);
    }
    SequenceFiles files = new SequenceFiles(conf);
    files.write(numbered(List.of(map())), new Path(folder, "map.seq"), "none", "", new Metadata());

    List<Text> lines = IntStream.range(0, 20).mapToObj(i -> new Text("ab ".repeat(i * i))).toList();
    Metadata metadata = new Metadata();
    metadata.set(new Text("long"), new Text("m".repeat(200)));
    files.write(numbered(lines), new Path(folder, "modes/none.seq"), "none", "", metadata);
    for (String name : List.of("Default", "Deflate", "Gzip", "Lz4", "Snappy", "BZip2")) {
      String codecClass = "org.apache.hadoop.io.compress." + name + "Codec";
      for (String mode : List.of("record", "block")) {
        Path file = new Path(folder, "modes/" + mode + "-" + name + ".seq");
        files.write(numbered(lines), file, mode, codecClass, metadata);
      }
      var codec = new CompressionCodecFactory(conf).getCodecByClassName(codecClass);
      Path text = new Path(folder, "text/lines" + codec.getDefaultExtension());
      try (OutputStream out = codec.createOutputStream(text.getFileSystem(conf).create(text))) {
        // One write this large makes a block of several chunks, and then an empty block.
        out.write("a line\n".repeat(40_000).getBytes(StandardCharsets.UTF_8));
      }
    }
  }

  private static List<SequenceFiles.Pair> numbered(List<? extends Writable> values) {
    return IntStream.range(0, values.size())
        .mapToObj(i -> new SequenceFiles.Pair(new LongWritable(i), values.get(i)))
        .toList();
  }

  /** Writes the values as a SequenceFile, and beside it as text output prints them. */
  private static void writeClass(Configuration conf, Path folder, List<? extends Writable> values)
      throws IOException {
    String name = values.get(0).getClass().getSimpleName();
    List<SequenceFiles.Pair> pairs = numbered(values);
    new SequenceFiles(conf).write(pairs, new Path(folder, name + ".seq"), "none", "", new Metadata());
    new Printer().print(conf, new Path(folder, name + ".txt"), pairs);
  }

  /** Reaches TextOutputFormat's protected writer. */
  private static final class Printer extends TextOutputFormat<Writable, Writable> {
    private static final class Lines extends LineRecordWriter<Writable, Writable> {
      Lines(Configuration conf, Path file) throws IOException {
        super(file.getFileSystem(conf).create(file));
      }
    }

    void print(Configuration conf, Path file, List<SequenceFiles.Pair> pairs) throws IOException {
      Lines lines = new Lines(conf, file);
      for (SequenceFiles.Pair p : pairs) {
        lines.write(p.key(), p.value());
      }
      lines.close(null);
    }
  }

  @SuppressWarnings("deprecation") // UTF8
  private static List<List<? extends Writable>> writables() {
    List<Long> numbers = new ArrayList<>(List.of(0L, -112L, -113L));
    for (int bit = 7; bit < 64; bit += 8) {
      numbers.addAll(List.of((1L << bit) - 1, 1L << bit, -(1L << bit), ~(1L << bit), 2L << bit));
    }
    List<Double> reals =
        List.of(
            0.0, -0.0, 1.5, 0.1, 1e7, 9999999.0, 1e-3, 1e-4, -123.456, 3e38, Double.NaN,
            Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY);
    List<String> words = List.of("hello world", "hi", "", "é€", "x".repeat(127), "y".repeat(300));
    return List.of(
        words.stream().map(Text::new).toList(),
        words.stream().map(org.apache.hadoop.io.UTF8::new).toList(),
        words.stream().map(w -> new BytesWritable(w.getBytes(StandardCharsets.UTF_8))).toList(),
        words.stream().map(MD5Hash::digest).toList(),
        numbers.stream().map(LongWritable::new).toList(),
        numbers.stream().map(VLongWritable::new).toList(),
        numbers.stream().map(n -> new IntWritable(n.intValue())).toList(),
        numbers.stream().map(n -> new VIntWritable(n.intValue())).toList(),
        numbers.stream().map(n -> new ShortWritable(n.shortValue())).toList(),
        numbers.stream().map(n -> new ByteWritable(n.byteValue())).toList(),
        reals.stream().map(DoubleWritable::new).toList(),
        reals.stream().map(r -> new FloatWritable(r.floatValue())).toList(),
        Stream.of(true, false).map(BooleanWritable::new).toList(),
        List.of(NullWritable.get()));
  }

  private static MapWritable map() {
    MapWritable inner = new MapWritable();
    inner.put(new Text("short"), new ShortWritable((short) -2));
    MapWritable map = new MapWritable();
    map.put(new Text("int"), new IntWritable(1));
    map.put(new Text("vlong"), new VLongWritable(300));
    map.put(new Text("double"), new DoubleWritable(0.5));
    map.put(new Text("null"), NullWritable.get());
    map.put(new Text("true"), new BooleanWritable(true));
    map.put(new Text("map"), inner);
    return map;
  }
}
