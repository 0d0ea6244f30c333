// axis: after WAKE cycles, takes a beat every cycle and returns it a cycle later, plus `offset`, under its tlast.
// state: returns the word of an uninitialised memory at the address given.
module streams #(parameter BITS = 20008, WAKE = 300) (
  input aclk, input aresetn, input [99:0] offset,
  input [BITS-1:0] s_axis_tdata, input s_axis_tvalid, output s_axis_tready, input s_axis_tlast,
  output reg [BITS+7:0] m_axis_tdata, output reg m_axis_tvalid, input m_axis_tready, output m_axis_tlast,
  input [7:0] s_state_tdata, input s_state_tvalid, output s_state_tready,
  output reg [23:0] m_state_tdata, output reg m_state_tvalid, input m_state_tready
);
  reg [15:0] asleep;
  reg [23:0] memory [0:255];
  assign s_axis_tready = asleep == 0 && (!m_axis_tvalid || m_axis_tready);
  assign m_axis_tlast = m_axis_tdata[BITS];
  assign s_state_tready = !m_state_tvalid;

  always @(posedge aclk) begin
    if (asleep != 0) asleep <= asleep - 1;
    if (m_axis_tready) m_axis_tvalid <= 0;
    if (s_axis_tvalid && s_axis_tready) begin
      m_axis_tvalid <= 1;
      m_axis_tdata <= {7'd0, s_axis_tlast, s_axis_tdata + offset};
      memory[0] <= s_axis_tdata[23:0];
    end
    if (m_state_tready) m_state_tvalid <= 0;
    if (s_state_tvalid && s_state_tready) begin
      m_state_tvalid <= 1;
      m_state_tdata <= memory[s_state_tdata];
    end
    if (!aresetn) begin
      asleep <= WAKE;
      m_axis_tvalid <= 0;
      m_state_tvalid <= 0;
    end
  end
endmodule
