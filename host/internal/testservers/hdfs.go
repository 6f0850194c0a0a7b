package testservers

import (
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
)

// HDFS is Hadoop's MiniDFSCluster, with one datanode and blocks of 1 MiB.
type HDFS struct {
	server
	// Address is the namenode's 127.0.0.1:PORT.
	Address string
}

// StartHDFS returns once the cluster takes writes. The server must be stopped.
func StartHDFS() (*HDFS, error) {
	home, err := tool("minidfs")
	if err != nil {
		return nil, err
	}
	h := &HDFS{}
	if h.folder, err = os.MkdirTemp("", "hdfs-"); err != nil {
		return nil, err
	}
	classes := filepath.Join(home, "classes") + string(filepath.ListSeparator) + filepath.Join(home, "jars", "*")
	cmd := exec.Command("java", "-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Djava.io.tmpdir="+h.folder, "-cp", classes, "MiniDfs")
	return h, h.start(cmd, func() error {
		address, err := os.ReadFile(filepath.Join(h.folder, "address"))
		h.Address = string(address)
		return err
	})
}

// Env gives the variables under which hdfs:/// is this cluster.
func (h *HDFS) Env() []string {
	return []string{"HADOOP_CONF_DIR=" + h.folder, "HADOOP_USER_NAME=", "HADOOP_TOKEN_FILE_LOCATION="}
}

// Folder gives the URL of a folder that no one has used.
func (h *HDFS) Folder() string { return "hdfs://" + h.Address + "/" + rand.Text() }
