import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.input.NLineInputFormat;
import org.apache.hadoop.mapreduce.lib.input.SequenceFileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;
import org.apache.hadoop.mapreduce.lib.map.TokenCounterMapper;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;

/** Hadoop's input formats, compressed text and word count. */
final class Jobs {
  private Jobs() {}

  /**
   * Gives each split's start, end, record count, and the CRC-32 of its records as lines of text.
   * The size is in lines for nline, and otherwise in bytes.
   */
  static List<String> splits(Configuration conf, Path file, String formatName, int size)
      throws IOException, InterruptedException {
    Job job = Job.getInstance(conf);
    FileInputFormat.addInputPath(job, file);
    FileInputFormat.setMaxInputSplitSize(job, size);
    NLineInputFormat.setNumLinesPerSplit(job, size);
    FileInputFormat<?, ?> format =
        switch (formatName) {
          case "text" -> new TextInputFormat();
          case "nline" -> new NLineInputFormat();
          case "sequencefile" -> new SequenceFileInputFormat<>();
          default -> throw new IllegalArgumentException("unknown format " + formatName);
        };
    TaskAttemptContext task = new TaskAttemptContextImpl(job.getConfiguration(), new TaskAttemptID());
    List<String> lines = new ArrayList<>();
    for (InputSplit split : format.getSplits(job)) {
      CRC32 sum = new CRC32();
      int count = 0;
      try (RecordReader<?, ?> reader = format.createRecordReader(split, task)) {
        for (reader.initialize(split, task); reader.nextKeyValue(); count++) {
          String line = reader.getCurrentKey() + "\t" + reader.getCurrentValue() + "\n";
          sum.update(line.getBytes(StandardCharsets.UTF_8));
        }
      }
      long start = ((FileSplit) split).getStart();
      lines.add(start + " " + (start + split.getLength()) + " " + count + " " + sum.getValue());
    }
    return lines;
  }

  /** Decompresses a file and compresses it again, in small writes and then a large one. */
  static void recompress(Configuration conf, Path from, Path to) throws IOException {
    CompressionCodec codec = new CompressionCodecFactory(conf).getCodec(from);
    FileSystem fs = from.getFileSystem(conf);
    try (InputStream in = codec.createInputStream(fs.open(from));
        OutputStream out = codec.createOutputStream(fs.create(to))) {
      for (int i = 0; i < 1000; i++) {
        out.write(in.readNBytes(1000));
      }
      out.write(in.readAllBytes());
    }
  }

  static void wordCount(Configuration conf, Path input, Path output, int reducers)
      throws IOException, InterruptedException, ClassNotFoundException {
    Job job = Job.getInstance(conf);
    job.getConfiguration().setInt(Job.COMPLETION_POLL_INTERVAL_KEY, 50);
    job.setMapperClass(TokenCounterMapper.class);
    job.setReducerClass(IntSumReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
    job.setNumReduceTasks(reducers);
    FileInputFormat.addInputPath(job, input);
    FileOutputFormat.setOutputPath(job, output);
    if (!job.waitForCompletion(false)) {
      throw new IOException("word count failed");
    }
  }
}
