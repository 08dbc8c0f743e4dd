// The timing of a GPU's L2 and DRAM behind valid/ready ports, through DPI-C. It carries no data.
//
//   req_*[p] -> one skid register -> SM p's port of the crossbar, or the controllers -> resp_*[p]
//
// Rising edge n after the reset is the model's time n * PERIOD_PS. A request enters the model at
// the edge of its handshake, unless the model is full. Its response is valid at the first edge
// that is not before its answer. Responses come in any order. Every output is a register.

/* verilator lint_off DECLFILENAME */
package adamem;
  // The values are those of <adamem/adamem.h>.
  typedef enum int {
    CROSSBAR = 1,
    CONTROLLERS = 2  // takes loads and stores only
  } entry_e;
  typedef enum logic [2:0] {LOAD, STORE, ATOMIC, REDUCTION, FENCE} op_e;
  typedef enum logic [2:0] {NONE = 0, L2 = 3, DRAM = 4} level_e;

  // Part of one line, at a physical address.
  typedef struct packed {
    op_e op;
    logic [63:0] address;
    logic [7:0] bytes;
    logic [127:0] byte_mask;  // bit i: byte i of the line. If not 0, it stands in for `bytes`
    logic [63:0] tag;  // comes back in the response
  } request_t;

  typedef struct packed {
    logic [63:0] tag;
    level_e level;  // the deepest that served it
    logic [63:0] time_ps;  // when the model answered
  } response_t;
endpackage
/* verilator lint_on DECLFILENAME */

module adamem_memory #(
    parameter string CONFIG = "rtx4090",  // a preset or a YAML file
    parameter string SETTINGS = "",  // as in "l2.ways=8; dram.latency_ns=80"
    parameter adamem::entry_e ENTRY = adamem::CROSSBAR,
    parameter int PORTS = 1,  // up to sm.count
    parameter longint unsigned PERIOD_PS = 1000  // of clk
) (
    input logic clk,
    input logic rst,  // synchronous: empties the caches, and drops what is in flight

    input  logic [PORTS-1:0] req_valid,
    output logic [PORTS-1:0] req_ready,
    input  adamem::request_t [PORTS-1:0] req,

    output logic [PORTS-1:0] resp_valid,
    input  logic [PORTS-1:0] resp_ready,
    output adamem::response_t [PORTS-1:0] resp
);
  import "DPI-C" function chandle adamem_dpi_create(string name, string settings, int ports);
  import "DPI-C" function void adamem_dpi_destroy(chandle model);
  import "DPI-C" function void adamem_dpi_reset(chandle model);
  import "DPI-C" function void adamem_dpi_advance(chandle model, longint unsigned time_ps);
  import "DPI-C" function bit adamem_dpi_send(
    chandle model, int entry, int port, int op, longint unsigned address, int bytes,
    longint unsigned low_mask, longint unsigned high_mask, longint unsigned tag);
  import "DPI-C" function bit adamem_dpi_peek(
    chandle model, int port, output longint unsigned tag, output bit [2:0] level,
    output longint unsigned time_ps);
  import "DPI-C" function void adamem_dpi_pop(chandle model, int port);
  import "DPI-C" function longint unsigned adamem_dpi_counter(chandle model, string name);
  import "DPI-C" function void adamem_dpi_write_report(chandle model, string path);

  chandle model = adamem_dpi_create(CONFIG, SETTINGS, PORTS);
  final adamem_dpi_destroy(model);

  // One of `adamem_run --list-counters`, since the reset.
  function automatic longint unsigned counter(string name);
    return adamem_dpi_counter(model, name);
  endfunction

  // Writes the JSON report.
  function automatic void write_report(string path);
    adamem_dpi_write_report(model, path);
  endfunction

  longint unsigned now_ps = 0;  // of the coming edge

  // A port is not ready while its skid register holds a request that the model had no room for.
  adamem::request_t [PORTS-1:0] skid;
  logic [PORTS-1:0] skid_full = '0;
  logic [PORTS-1:0] offered = '0;
  assign req_ready  = ~skid_full;
  assign resp_valid = offered;

  function automatic bit send(int port, adamem::request_t request);
    return adamem_dpi_send(model, ENTRY, port, int'(request.op), request.address,
                           int'(request.bytes), request.byte_mask[63:0],
                           request.byte_mask[127:64], request.tag);
  endfunction

  // Responses leave first, so that their places are free for the requests of the same edge.
  always @(posedge clk) begin
    if (rst) begin
      if (now_ps != 0) adamem_dpi_reset(model);
      now_ps <= 0;
      skid_full <= '0;
      offered <= '0;
    end else begin
      for (int p = 0; p < PORTS; p++) begin
        if (offered[p] && resp_ready[p]) adamem_dpi_pop(model, p);
      end
      for (int p = 0; p < PORTS; p++) begin
        if (skid_full[p] || req_valid[p]) begin
          automatic adamem::request_t request = skid_full[p] ? skid[p] : req[p];
          skid[p] <= request;
          skid_full[p] <= !send(p, request);
        end
      end
      adamem_dpi_advance(model, now_ps + PERIOD_PS);
      now_ps <= now_ps + PERIOD_PS;
      for (int p = 0; p < PORTS; p++) begin
        longint unsigned tag, time_ps;
        bit [2:0] level;
        offered[p] <= adamem_dpi_peek(model, p, tag, level, time_ps);
        resp[p] <= '{tag, adamem::level_e'(level), time_ps};
      end
    end
  end
endmodule
