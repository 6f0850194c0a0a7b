import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Does with Hadoop what the tests ask. Each line of stdin is a command and its arguments, divided
 * by tabs. Each answer is some lines and then an empty one. A failure ends the program.
 */
public final class Oracle {
  private Oracle() {}

  public static void main(String[] args) throws Exception {
    Configuration conf = new Configuration();
    // Hadoop at its fastest: large buffers, and no .crc files.
    conf.setInt("io.file.buffer.size", 128 << 10);
    FileSystem.getLocal(conf).setWriteChecksum(false);
    FileSystem.getLocal(conf).setVerifyChecksum(false);
    for (String folder : List.of("hadoop.tmp.dir", "mapreduce.jobtracker.staging.root.dir")) {
      conf.set(folder, System.getProperty("java.io.tmpdir"));
    }
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    PrintStream out = new PrintStream(System.out, false, StandardCharsets.UTF_8);
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      answer(conf, line.split("\t", -1)).forEach(out::println);
      out.println();
      out.flush();
    }
  }

  private static List<String> answer(Configuration conf, String[] a) throws Exception {
    SequenceFiles files = new SequenceFiles(conf);
    Path path = new Path(a[1]);
    switch (a[0]) {
      case "samples" -> Samples.write(conf, path);
      case "copy" -> files.copy(path, new Path(a[2]), a[3], a[4]);
      case "copy-mapfile" -> files.copyToMapFile(path, new Path(a[2]), a[3], a[4]);
      case "recompress" -> Jobs.recompress(conf, path, new Path(a[2]));
      case "wordcount" -> Jobs.wordCount(conf, path, new Path(a[2]), Integer.parseInt(a[3]));
      case "look-up" -> {
        return files.lookUp(path, Arrays.asList(a).subList(2, a.length));
      }
      case "print" -> {
        return files.print(path);
      }
      case "splits" -> {
        return Jobs.splits(conf, path, a[2], Integer.parseInt(a[3]));
      }
      case "time" -> {
        return files.time(path, new Path(a[2]), a[3], a[4]);
      }
      default -> throw new IllegalArgumentException("unknown command " + a[0]);
    }
    return List.of();
  }
}
