import java.io.DataInput;
import java.io.DataOutput;
import java.io.File;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat;
import org.apache.hadoop.mapreduce.lib.input.SequenceFileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.SequenceFileOutputFormat;
import org.apache.hadoop.mapreduce.lib.partition.InputSampler;
import org.apache.hadoop.mapreduce.lib.partition.TotalOrderPartitioner;
import org.apache.hadoop.mapreduce.lib.reduce.LongSumReducer;

/** The benchmark's jobs on Hadoop's local runner: HadoopJobs JOB INPUT OUTPUT SCRATCH. */
public final class HadoopJobs {
  public static void main(String[] args) throws Exception {
    String scratch = new File(args[3]).getAbsolutePath();
    Job job = Job.getInstance(tuned(new Path(args[1]), scratch));
    job.setNumReduceTasks(2);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(LongWritable.class);
    FileInputFormat.addInputPath(job, new Path(args[1]));
    FileOutputFormat.setOutputPath(job, new Path(args[2]));
    switch (args[0]) {
      case "wordcount" -> countWords(job);
      case "seqfile" -> {
        countWords(job);
        job.setInputFormatClass(SequenceFileInputFormat.class);
        job.setOutputFormatClass(SequenceFileOutputFormat.class);
        FileOutputFormat.setCompressOutput(job, true);
        SequenceFileOutputFormat.setOutputCompressionType(job, CompressionType.BLOCK);
      }
      case "sort" -> {
        job.setInputFormatClass(KeyValueTextInputFormat.class);
        job.setOutputValueClass(Text.class);
        job.setPartitionerClass(TotalOrderPartitioner.class);
        TotalOrderPartitioner.setPartitionFile(job.getConfiguration(), new Path(scratch, "cuts"));
        InputSampler.writePartitionFile(job, new InputSampler.SplitSampler<Text, Text>(10_000));
      }
      case "sessions" -> {
        job.setMapperClass(ParseClicks.class);
        job.setMapOutputKeyClass(Click.class);
        job.setMapOutputValueClass(NullWritable.class);
        job.setSortComparatorClass(ByUserAndTime.class);
        job.setGroupingComparatorClass(ByUser.class);
        job.setReducerClass(CountSessions.class);
      }
      default -> throw new IllegalArgumentException("unknown job " + args[0]);
    }
    System.exit(job.waitForCompletion(false) ? 0 : 1);
  }

  private static Configuration tuned(Path input, String scratch) throws IOException {
    Configuration conf = new Configuration();
    // No five-second sleep before the client sees that the job is done.
    conf.setInt("mapreduce.client.completion.pollinterval", 20);
    int cores = Runtime.getRuntime().availableProcessors();
    conf.setInt("mapreduce.local.map.tasks.maximum", cores);
    conf.setInt("mapreduce.local.reduce.tasks.maximum", cores);
    conf.setLong("mapreduce.input.fileinputformat.split.minsize", 128L << 20);
    // A tiny job should not pay for clearing a large buffer.
    long bytes = input.getFileSystem(conf).getContentSummary(input).getLength();
    conf.setInt("mapreduce.task.io.sort.mb", bytes < 1 << 20 ? 16 : 400);
    conf.set("hadoop.tmp.dir", scratch);
    conf.set("mapreduce.jobtracker.staging.root.dir", scratch + "/staging");
    return conf;
  }

  private static void countWords(Job job) {
    job.setMapperClass(SplitWords.class);
    job.setCombinerClass(LongSumReducer.class);
    job.setReducerClass(LongSumReducer.class);
  }

  /** Works on the line's bytes, which is faster than a StringTokenizer. */
  public static final class SplitWords extends Mapper<LongWritable, Text, Text, LongWritable> {
    private final Text word = new Text();
    private final LongWritable one = new LongWritable(1);

    @Override
    protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      byte[] bytes = line.getBytes();
      int length = line.getLength();
      for (int start = 0, i = 0; i <= length; i++) {
        if (i == length || bytes[i] == ' ' || (bytes[i] >= '\t' && bytes[i] <= '\r')) {
          if (i > start) {
            word.set(bytes, start, i - start);
            context.write(word, one);
          }
          start = i + 1;
        }
      }
    }
  }

  public static final class Click implements WritableComparable<Click> {
    final Text user = new Text();
    long time;

    @Override
    public void write(DataOutput out) throws IOException {
      user.write(out);
      out.writeLong(time);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      user.readFields(in);
      time = in.readLong();
    }

    @Override
    public int compareTo(Click other) {
      int order = user.compareTo(other.user);
      return order != 0 ? order : Long.compare(time, other.time);
    }

    /** Partitions by user alone. */
    @Override
    public int hashCode() {
      return user.hashCode();
    }
  }

  public static class ByUser extends WritableComparator {
    public ByUser() {
      super(Click.class);
    }

    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      int aHead = WritableUtils.decodeVIntSize(a[aStart]);
      int bHead = WritableUtils.decodeVIntSize(b[bStart]);
      return compareBytes(a, aStart + aHead, aLength - aHead - Long.BYTES, b, bStart + bHead, bLength - bHead - Long.BYTES);
    }
  }

  public static final class ByUserAndTime extends ByUser {
    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      int order = super.compare(a, aStart, aLength, b, bStart, bLength);
      return order != 0 ? order : Long.compare(readLong(a, aStart + aLength - Long.BYTES), readLong(b, bStart + bLength - Long.BYTES));
    }
  }

  public static final class ParseClicks extends Mapper<LongWritable, Text, Click, NullWritable> {
    private final Click click = new Click();

    @Override
    protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      byte[] bytes = line.getBytes();
      int i = 0;
      while (bytes[i] != '\t') {
        i++;
      }
      click.user.set(bytes, 0, i);
      for (click.time = 0, i++; bytes[i] != '\t'; i++) {
        click.time = click.time * 10 + bytes[i] - '0';
      }
      context.write(click, NullWritable.get());
    }
  }

  public static final class CountSessions extends Reducer<Click, NullWritable, Text, LongWritable> {
    private final LongWritable result = new LongWritable();

    @Override
    protected void reduce(Click click, Iterable<NullWritable> clicks, Context context) throws IOException, InterruptedException {
      long sessions = 1;
      long last = click.time;
      // Each value moves the key on.
      for (NullWritable unused : clicks) {
        if (click.time - last > 1800) {
          sessions++;
        }
        last = click.time;
      }
      result.set(sessions);
      context.write(click.user, result);
    }
  }
}
