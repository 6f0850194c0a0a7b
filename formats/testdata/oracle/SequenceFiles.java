import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.MapFile;
import org.apache.hadoop.io.MapWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.SequenceFile.Metadata;
import org.apache.hadoop.io.SequenceFile.Reader;
import org.apache.hadoop.io.SequenceFile.Writer;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableFactories;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/** Hadoop's own reader and writer. A mode is none, record or block; a codec is a class name. */
final class SequenceFiles {
  private final Configuration conf;

  SequenceFiles(Configuration conf) {
    this.conf = conf;
  }

  record Pair(Writable key, Writable value) {}

  private Writable create(Class<?> type) {
    return WritableFactories.newInstance(type.asSubclass(Writable.class), conf);
  }

  private Pair blank(Reader reader) {
    return new Pair(create(reader.getKeyClass()), create(reader.getValueClass()));
  }

  private Reader open(Path file) throws IOException {
    return new Reader(conf, Reader.file(file));
  }

  private List<Pair> load(Path file) throws IOException {
    List<Pair> pairs = new ArrayList<>();
    try (Reader reader = open(file)) {
      for (Pair p = blank(reader); reader.next(p.key, p.value); p = blank(reader)) {
        pairs.add(p);
      }
    }
    return pairs;
  }

  private Writer.Option compression(String mode, String codecClass) {
    CompressionCodec codec = new CompressionCodecFactory(conf).getCodecByClassName(codecClass);
    return Writer.compression(CompressionType.valueOf(mode.toUpperCase(Locale.ROOT)), codec);
  }

  void write(List<Pair> pairs, Path file, String mode, String codec, Metadata metadata)
      throws IOException {
    try (Writer writer =
        SequenceFile.createWriter(
            conf,
            Writer.file(file),
            Writer.keyClass(pairs.get(0).key.getClass()),
            Writer.valueClass(pairs.get(0).value.getClass()),
            Writer.metadata(metadata),
            compression(mode, codec))) {
      for (Pair p : pairs) {
        writer.append(p.key, p.value);
      }
    }
  }

  void copy(Path from, Path to, String mode, String codec) throws IOException {
    try (Reader reader = open(from)) {
      write(load(from), to, mode, codec, reader.getMetadata());
    }
  }

  /** Copies (Text, Text) records. */
  void copyToMapFile(Path from, Path to, String mode, String codec) throws IOException {
    try (MapFile.Writer writer =
        new MapFile.Writer(
            conf,
            to,
            MapFile.Writer.keyClass(Text.class),
            MapFile.Writer.valueClass(Text.class),
            compression(mode, codec))) {
      for (Pair p : load(from)) {
        writer.append((WritableComparable<?>) p.key, p.value);
      }
    }
  }

  /** Gives each key's value in a MapFile of (Text, Text), or "null". */
  List<String> lookUp(Path folder, List<String> keys) throws IOException {
    List<String> values = new ArrayList<>();
    try (MapFile.Reader reader = new MapFile.Reader(folder, conf)) {
      for (String key : keys) {
        values.add(String.valueOf(reader.get(new Text(key), new Text())));
      }
    }
    return values;
  }

  /** Gives each value, with the classes inside a map. */
  List<String> print(Path file) throws IOException {
    return load(file).stream().map(p -> describe(p.value)).toList();
  }

  private static String describe(Writable w) {
    if (w instanceof MapWritable map) {
      return map.entrySet().stream().map(SequenceFiles::describe).sorted().toList().toString();
    }
    return w.getClass().getSimpleName() + " " + w;
  }

  private static String describe(Map.Entry<Writable, Writable> entry) {
    return describe(entry.getKey()) + "=" + describe(entry.getValue());
  }

  /** Gives the nanoseconds to write a file's records from memory, then those to read them back. */
  List<String> time(Path from, Path to, String mode, String codec) throws IOException {
    List<Pair> pairs = load(from);
    System.gc();
    long start = System.nanoTime();
    write(pairs, to, mode, codec, new Metadata());
    long written = System.nanoTime();
    int count = 0;
    try (Reader reader = open(to)) {
      for (Pair p = blank(reader); reader.next(p.key, p.value); ) {
        count++;
      }
    }
    long read = System.nanoTime();
    if (count != pairs.size()) {
      throw new IOException("read " + count + " records of " + pairs.size());
    }
    return List.of(Long.toString(written - start), Long.toString(read - written));
  }
}
