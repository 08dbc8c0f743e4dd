// Drives a few ports at the crossbar and at the controllers, faster than their queues can take it,
// and holds responses back now and then. It prints each request with the times of its edges:
//
//   ENTRY sent_ps answered_ps op port address bytes seen_ps
//
//   $ verilator --binary $(pkg-config --variable=module adamem-dpi) testbench.sv \
//       -LDFLAGS "$(pkg-config --libs adamem-dpi)" --top testbench && obj_dir/Vtestbench
module testbench;
  logic clk = 0, rst = 1;
  logic [1:0] done;
  traffic #(.ENTRY(adamem::CROSSBAR)) to_l2 (.clk, .rst, .done(done[0]));
  traffic #(.ENTRY(adamem::CONTROLLERS)) to_dram (.clk, .rst, .done(done[1]));

  always #1 clk <= !clk;
  initial begin
    // The second reset comes with requests in flight, none of which has been answered yet.
    #4 rst = 0;
    #8 rst = 1;
    #4 rst = 0;
    wait (&done);
    $display("L2 took %0d stores", to_l2.memory.counter("l2.write_requests"));
    to_l2.memory.write_report("adamem.json");
    $finish;
  end
endmodule

/* verilator lint_off DECLFILENAME */
module traffic #(
    parameter adamem::entry_e ENTRY = adamem::CROSSBAR
) (
    input  logic clk,
    input  logic rst,
    output logic done
);
  localparam int PORTS = 3, REQUESTS = 400, BYTES = 64;
  localparam longint unsigned PERIOD_PS = 500;

  logic [PORTS-1:0] req_valid, req_ready, resp_valid, resp_ready;
  adamem::request_t [PORTS-1:0] req;
  adamem::response_t [PORTS-1:0] resp;
  adamem_memory #(
      .SETTINGS("host.entries=32; host.dram_entries=4"),
      .ENTRY(ENTRY),
      .PORTS(PORTS),
      .PERIOD_PS(PERIOD_PS)
  ) memory (.*);

  function automatic adamem::request_t request(int port, int number);
    return '{
        op: number % 4 == 3 ? adamem::STORE : adamem::LOAD,
        address: (64'(number) * 29 % 250 + 64'(port) * 200) * 64'(BYTES),
        bytes: 8'(BYTES),
        byte_mask: 0,
        tag: 64'(number)
    };
  endfunction

  longint unsigned now_ps;
  logic [PORTS-1:0] port_done;
  assign done = &port_done;
  always @(posedge clk) now_ps <= rst ? 0 : now_ps + PERIOD_PS;

  for (genvar p = 0; p < PORTS; p++) begin : port
    int sent, answered;
    longint unsigned sent_ps[REQUESTS];
    assign req[p] = request(p, sent);
    assign req_valid[p] = !rst && sent < REQUESTS;
    assign resp_ready[p] = p == 0 || now_ps / PERIOD_PS % 16 < 10;
    assign port_done[p] = answered == REQUESTS;

    always @(posedge clk) begin
      if (rst) begin
        sent <= 0;
        answered <= 0;
      end else begin
        // While the port is not ready, its last request has yet to enter the model.
        if (!req_ready[p]) sent_ps[sent-1] <= now_ps;
        if (req_valid[p] && req_ready[p]) begin
          sent_ps[sent] <= now_ps;
          sent <= sent + 1;
        end
        if (resp_valid[p] && resp_ready[p]) begin
          /* verilator lint_off UNUSEDSIGNAL */
          automatic adamem::request_t asked = request(p, int'(resp[p].tag));
          /* verilator lint_on UNUSEDSIGNAL */
          $display("%0d %0d %0d %0d %0d %0d %0d %0d", ENTRY, sent_ps[int'(resp[p].tag)],
                   resp[p].time_ps, asked.op, p, asked.address, asked.bytes, now_ps);
          answered <= answered + 1;
        end
      end
    end
  end
endmodule
