import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** Runs HDFS on loopback in the working folder. It writes core-site.xml, then its address. */
public final class MiniDfs {
  public static void main(String[] args) throws Exception {
    Configuration conf = new HdfsConfiguration();
    conf.setLong("dfs.blocksize", 1 << 20);
    conf.setInt("dfs.ls.limit", 100);
    conf.set("dfs.datanode.hostname", "127.0.0.1");
    MiniDFSCluster cluster = new MiniDFSCluster.Builder(conf, new File("data").getAbsoluteFile()).build();
    cluster.waitActive();
    String address = "127.0.0.1:" + cluster.getNameNodePort();
    Files.writeString(Path.of("core-site.xml"),
        "<configuration><property><name>fs.defaultFS</name><value>hdfs://" + address + "</value></property></configuration>");
    Files.move(Files.writeString(Path.of("address.new"), address), Path.of("address"));
    Thread.currentThread().join();
  }
}
